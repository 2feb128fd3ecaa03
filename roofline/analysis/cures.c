#include "roofline/analysis/cures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/model/library.h"
#include "roofline/model/numbers.h"

#define say roof_advice_say

/* What a kernel's author can change, and what a library's caller can, if anything. */
static const struct cure {
    const char *by_author, *by_caller;
} cures[ROOF_FINDINGS] = {
    [ROOF_FOUND_FEW_BLOCKS] = {"use more blocks", "batch calls, if there are several"},
    [ROOF_FOUND_FEW_THREADS] = {"launch more threads, each with less work",
                                "batch calls, if there are several"},
    [ROOF_FOUND_LAST_WAVE] = {"use more and shorter blocks, or a whole number of waves",
                              "choose sizes that fill the last wave, or batch calls"},
    [ROOF_FOUND_UNEVEN_BLOCKS] = {"share the work evenly, or split the longest blocks", NULL},
    [ROOF_FOUND_SCATTERED_LOADS] = {"let neighbouring threads read neighbouring addresses",
                                    "give it contiguous operands, or sorted indices"},
    [ROOF_FOUND_SCATTERED_STORES] = {"let neighbouring threads write neighbouring addresses",
                                     "give it a contiguous output, or sorted indices"},
    [ROOF_FOUND_BANK_CONFLICTS] =
        {"pad its rows, or let neighbouring threads use neighbouring words", NULL},
    [ROOF_FOUND_GLOBAL_ATOMICS] = {"add up within each warp or block first",
                                   "spread its indices, or sort them and sum the segments"},
    [ROOF_FOUND_SHARED_ATOMICS] = {"add up in registers or within each warp first", NULL},
    [ROOF_FOUND_LOCAL_MEMORY] = {"index arrays only by constants, or allow more registers", NULL},
    [ROOF_FOUND_L1] = {"let each thread make several results from the values that it loads", NULL},
    [ROOF_FOUND_L2] = {"reuse data in shared memory or registers", "fuse or use narrower types"},
    [ROOF_FOUND_DIVERGENCE] = {"give the threads of a warp the same branches and loop counts",
                               NULL},
    [ROOF_FOUND_CONVERSIONS] = {"write constants as 0.5f, and call the float functions",
                                "give it operands of one type"},
    [ROOF_FOUND_ISSUE] = {"use wider loads, and take index arithmetic and tests out of loops",
                          NULL},
    [ROOF_FOUND_INTEGERS] = {"avoid divisions and 64-bit indices, and do more for each index",
                             NULL},
    [ROOF_FOUND_SPECIAL_FUNCTIONS] = {"reuse the results of exp, sin, sqrt, divisions and casts",
                                      NULL},
};

static struct roof_advice uneven(const struct roof_row *row, bool by_waves)
{
    if (!by_waves)
        return say("The mean SM works only %.0f%% as long as the busiest", row->active_sm_percent);
    return say("Its %.0f blocks leave the SMs idle for %.0f%% of the time", roof_row_blocks(row),
               100 - roof_row_active_sm_percent(row));
}

static struct roof_advice figure_of(const struct roof_row *row, enum roof_finding finding)
{
    switch (finding) {
    case ROOF_FOUND_FEW_BLOCKS:
        if (!roof_known(row->sm_count))
            return say("A grid of %.0f leaves much of the GPU idle", roof_row_blocks(row));
        return say("A grid of %.0f leaves %.0f of the %.0f SMs idle", roof_row_blocks(row),
                   row->sm_count - roof_row_blocks(row), row->sm_count);
    case ROOF_FOUND_FEW_THREADS:
        return say("Its %.0f threads fill only %.0f%% of the GPU",
                   roof_row_blocks(row) * roof_row_block_threads(row),
                   row->waves * row->possible_occupancy_percent);
    case ROOF_FOUND_LAST_WAVE:
    case ROOF_FOUND_UNEVEN_BLOCKS:
        return uneven(row, finding == ROOF_FOUND_LAST_WAVE);
    case ROOF_FOUND_SCATTERED_LOADS:
        return say("Each load uses %.2g of a sector's 32 bytes", roof_row_load_fill(row));
    case ROOF_FOUND_SCATTERED_STORES:
        return say("Each store fills %.2g of a sector's 32 bytes", roof_row_store_fill(row));
    case ROOF_FOUND_BANK_CONFLICTS:
        return say("Bank conflicts make shared memory take %.1f times as long",
                   row->shared_percent /
                       fmax(row->shared_percent - row->conflict_percent, row->shared_percent / 32));
    case ROOF_FOUND_GLOBAL_ATOMICS:
        return say("Atomics keep a slice of L2 busy for %.0f%% of the time", row->atomic_percent);
    case ROOF_FOUND_SHARED_ATOMICS:
        return say("Atomics keep shared memory busy for %.0f%% of the time",
                   row->shared_atomic_percent);
    case ROOF_FOUND_LOCAL_MEMORY:
        return say("%.0f%% of its instructions load or store local memory", row->local_percent);
    case ROOF_FOUND_L1:
        return say("%s is busy for %.0f%% of the time",
                   2 * row->shared_percent > row->l1_percent ? "Shared memory" : "L1",
                   row->l1_percent);
    case ROOF_FOUND_L2:
        return say("L2 runs at %.0f%% of its bandwidth", roof_row_l2_busy_percent(row));
    case ROOF_FOUND_DIVERGENCE:
        return say("Only %.0f of a warp's 32 lanes are active", row->active_lanes);
    case ROOF_FOUND_CONVERSIONS:
        return say("Conversions to and from fp64 take %.0f%% of the time", row->special_percent);
    case ROOF_FOUND_INTEGERS:
        return say("Integer instructions take %.0f%% of the time", row->integer_percent);
    case ROOF_FOUND_SPECIAL_FUNCTIONS:
        return say("Special functions take %.0f%% of the time", row->special_percent);
    default:
        return say("Issuing instructions takes %.0f%% of the time", row->issue_percent);
    }
}

static const char *cure_of_caller(const struct roof_row *row, const char *cure)
{
    enum roof_library_job job = roof_library_job_of(row->kernel);
    if (cure)
        return cure;
    if (job == ROOF_LIBRARY_COPY)
        return "it only copies or casts, so avoid that, or fuse it";
    if (job == ROOF_LIBRARY_ELEMENTWISE)
        return "it is elementwise, so fuse it with its neighbours";
    return "the kernel is a library's, so try another operator or layout, or fuse it";
}

/* Every GPU has 65,536 registers in an SM, and room for 16 blocks or more. */
static struct roof_advice few_warps(const struct roof_row *row, bool is_own)
{
    double threads = roof_row_block_threads(row);
    double blocks = round(roof_row_blocks(row) / row->waves / row->sm_count);
    struct roof_advice figure =
        say("Only %.0f%% of the warps fit", row->possible_occupancy_percent);
    if (!is_own)
        return say("%s: %s.", figure.text, cure_of_caller(row, NULL));
    if ((blocks + 1) * threads * 8 * ceil(row->registers / 8) > 65536)
        return say(
            "%s, at %.0f registers a thread: need fewer, or cap them with __launch_bounds__.",
            figure.text, row->registers);
    if (blocks >= 16)
        return say("%s, in blocks of %.0f threads: use larger blocks.", figure.text, threads);
    return say("%s, at %s of shared memory a block: use less, or more threads in a block.",
               figure.text, roof_format_si(row->shared_bytes, "B").text);
}

/* The first size in the operator's shapes that is no such multiple; 0 if there is none. */
static long odd_size(const char *shapes, long multiple)
{
    for (char *end; *(shapes += strcspn(shapes, "0123456789")); shapes = end) {
        long size = strtol(shapes, &end, 10);
        /* Only the last two of a tensor's sizes are a matrix's. */
        const char *next = *end == ',' ? end + 1 + strspn(end + 1, " 0123456789") : end;
        if (*next == ']' && size > 1 && size < 1L << 40 && size % multiple)
            return size;
    }
    return 0;
}

static struct roof_advice misaligned(const struct roof_row *row)
{
    struct roof_alignment alignment = roof_library_alignment(row);
    long size = odd_size(row->shapes, alignment.needs);
    struct roof_advice figure = say("The library fell back to an align%ld kernel", alignment.has);
    if (size)
        return say("%s: pad the size %ld to %ld, and any other to a multiple of %ld.", figure.text,
                   size, size - size % alignment.needs + alignment.needs, alignment.needs);
    return say("%s: pad the matrices' dimensions to a multiple of %ld.", figure.text,
               alignment.needs);
}

static struct roof_advice short_launches(const struct roof_row *row)
{
    struct roof_short_text time = roof_format_duration(row->time_ns);
    if (!(row->launches > 1))
        return say("The launch takes only %s: if there are many like it, batch or fuse them.",
                   time.text);
    return say("%.0f launches take only %s each: batch or fuse them%s.", row->launches, time.text,
               roof_row_has_flag(row, "graph") ? "" : ", or capture a graph");
}

static struct roof_advice fp64(const struct roof_row *row)
{
    return say("fp64 limits it: fp32 has %.0f times the rate, if it is exact enough.",
               row->peak.gflops_per_s[ROOF_FP32] / row->peak.gflops_per_s[ROOF_FP64]);
}

struct roof_advice roof_cure(const struct roof_row *row, enum roof_finding finding)
{
    bool is_own = roof_library_job_of(row->kernel) == ROOF_OWN_KERNEL;
    switch (finding) {
    case ROOF_FOUND_SHORT_LAUNCH:
        return short_launches(row);
    case ROOF_FOUND_MISALIGNMENT:
        return misaligned(row);
    case ROOF_FOUND_NO_TENSOR_CORES:
        return say("This fp32 product uses no tensor cores: allow TF32, whose roof is %.0f times "
                   "as high, or use bf16.",
                   roof_row_gain_of_type(row, ROOF_FP32, ROOF_TENSOR_TF32));
    case ROOF_FOUND_FP64:
        return fp64(row);
    case ROOF_FOUND_FEW_WARPS:
        return few_warps(row, is_own);
    default:
        return say("%s: %s.", figure_of(row, finding).text,
                   is_own ? cures[finding].by_author
                          : cure_of_caller(row, cures[finding].by_caller));
    }
}
