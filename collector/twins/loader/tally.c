#include "collector/twins/loader/tally.h"

#include "collector/twins/board.h"

_Static_assert(COUNTERS == 16 && COUNTER_BYTES == 16384 && SLICE_BYTES == 131072 &&
                   TALLY_THREADS * 16 == 16384,
               "the numbers below");

const char tally_source[] =
    ".version 6.3\n"
    ".target sm_70\n"
    ".address_size 64\n"
    ".visible .entry " TALLY_NAME "(.param .u64 board, .param .u64 totals) .maxntid 1024 {\n"
    "  .shared .align 8 .b64 total;\n"
    "  .reg .pred is_counter, is_first, p;\n"
    "  .reg .b32 block, thread, start, size, low, high, step;\n"
    "  .reg .b64 at, end, a, b, marks, sum;\n"
    "  mov.u32 block, %ctaid.x;\n"
    "  mov.u32 thread, %tid.x;\n"
    "  setp.eq.u32 is_first, thread, 0;\n"
    "  @is_first st.shared.u64 [total], 0;\n"
    "  bar.sync 0;\n"

    /* The counters take as much room as two slices. */
    "  setp.lt.u32 is_counter, block, 16;\n"
    "  selp.u32 size, 16384, 131072, is_counter;\n"
    "  selp.u32 start, 0, 14, is_counter;\n"
    "  sub.u32 start, block, start;\n"
    "  ld.param.u64 at, [board];\n"
    "  mad.wide.u32 at, start, size, at;\n"
    "  mad.wide.u32 end, size, 1, at;\n"
    "  mad.wide.u32 at, thread, 16, at;\n"
    "  mov.u64 sum, 0;\n"
    "  mov.u64 marks, 0;\n"

    /* A word starts at -1. A marked byte is 0, and `marks` counts them for each of 8 places. */
    "read:\n"
    "  ld.global.cg.v2.u64 {a, b}, [at];\n"
    "  add.u64 sum, sum, a;\n"
    "  add.u64 sum, sum, b;\n"
    "  add.u64 sum, sum, 2;\n"
    "  not.b64 a, a;\n"
    "  not.b64 b, b;\n"
    "  setp.ne.u64 p, a, 0;\n"
    "  setp.ne.or.u64 p, b, 0, p;\n"
    "  @p st.global.v2.u64 [at], {-1, -1};\n"
    "  and.b64 a, a, 0x0101010101010101;\n"
    "  and.b64 b, b, 0x0101010101010101;\n"
    "  add.u64 marks, marks, a;\n"
    "  add.u64 marks, marks, b;\n"
    "  add.u64 at, at, 16384;\n"
    "  setp.lt.u64 p, at, end;\n"
    "  @p bra read;\n"

    /* The 8 places become 4, of 16 bits each. */
    "  mov.b64 {low, high}, marks;\n"
    "  add.u32 high, low, high;\n"
    "  prmt.b32 low, high, 0, 0x4140;\n"
    "  prmt.b32 high, high, 0, 0x4342;\n"
    "  @!is_counter mov.b64 sum, {low, high};\n"

    /* Over the warp, and then over the block. */
    "  mov.u32 step, 16;\n"
    "fold:\n"
    "  mov.b64 {low, high}, sum;\n"
    "  shfl.sync.bfly.b32 low, low, step, 31, 0xffffffff;\n"
    "  shfl.sync.bfly.b32 high, high, step, 31, 0xffffffff;\n"
    "  mov.b64 a, {low, high};\n"
    "  add.u64 sum, sum, a;\n"
    "  shr.u32 step, step, 1;\n"
    "  setp.ne.u32 p, step, 0;\n"
    "  @p bra fold;\n"
    "  and.b32 low, thread, 31;\n"
    "  setp.eq.u32 p, low, 0;\n"
    "  @p red.shared.add.u64 [total], sum;\n"

    /* Once the host sees a total, that part of the board is ready for any stream. */
    "  membar.gl;\n"
    "  bar.sync 0;\n"
    "  ld.shared.u64 sum, [total];\n"
    "  ld.param.u64 at, [totals];\n"
    "  mad.wide.u32 at, block, 8, at;\n"
    "  @is_first st.volatile.global.u64 [at], sum;\n"
    "  ret;\n"
    "}\n";
