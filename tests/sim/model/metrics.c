#include "tests/sim/model/metrics.h"

#include <math.h>
#include <string.h>

/* Metrics that need the same setting of the hardware share a pass. */
enum setting {
    ANY = 0,
    TRAFFIC = 1 << 0,
    PATCHED = 1 << 1,
    BF16_DENSE = 1 << 2,
    BF16_SPARSE = 1 << 3,
    FP16 = 1 << 4,
    TF32 = 1 << 5,
    FP64 = 1 << 6,
    FP64_AGAIN = 1 << 7,
    NARROW = 1 << 8,
    SECTORS = 1 << 9,
    UNITS = 1 << 10,
    BANKS = 1 << 11,
};

#define OPS(name) "sm__ops_path_tensor_src_" name ".sum"
#define BUSY(name) name ".avg.pct_of_peak_sustained_elapsed"
#define EXECUTED(name) "smsp__inst_executed_op_" name "_pred_on_any.sum"
#define SASS(name)                                                                                 \
    "smsp__sass_thread_inst_executed_op_" #name "_pred_on.sum", AMOUNT_##name, PATCHED

static const struct metric {
    const char *name;
    enum amount amount;
    unsigned settings, feature;
} table[] = {
    {"gpu__time_duration.sum", AMOUNT_ns, ANY, 0},
    {"sm__cycles_elapsed.avg", AMOUNT_cycles, ANY, 0},
    {"dram__bytes_read.sum", AMOUNT_read, TRAFFIC, HAS_DRAM},
    {"dram__bytes_write.sum", AMOUNT_write, TRAFFIC, HAS_DRAM},
    {"dram__bytes_op_read.sum", AMOUNT_read, TRAFFIC, HAS_RENAMED_DRAM},
    {"dram__bytes_op_write.sum", AMOUNT_write, TRAFFIC, HAS_RENAMED_DRAM},
    {"lts__t_bytes.sum", AMOUNT_l2, TRAFFIC, 0},
    {"l1tex__t_bytes.sum", AMOUNT_l1, TRAFFIC, 0},
    {"l1tex__m_l1tex2xbar_write_bytes.sum", AMOUNT_stores, TRAFFIC, 0},
    {"sm__inst_executed_pipe_tensor.sum", AMOUNT_tensor_pipe, TRAFFIC, 0},
    {"sm__inst_executed_pipe_tensor_op_hmma_type_hfma2.sum", AMOUNT_hfma, TRAFFIC, 0},
    {"smsp__inst_executed.sum", AMOUNT_instructions, SECTORS, 0},
    {"sm__cycles_active.avg", AMOUNT_cycles, UNITS, 0},
    {"sm__cycles_active.max", AMOUNT_cycles, UNITS, 0},
    {"sm__warps_active.avg.pct_of_peak_sustained_active", AMOUNT_occupancy, UNITS, 0},
    {BUSY("sm__inst_executed"), AMOUNT_issue, UNITS, 0},
    {"sm__inst_executed.sum", AMOUNT_instructions, UNITS, 0},
    {"smsp__thread_inst_executed_pred_on.sum", AMOUNT_lanes, UNITS, 0},
    {BUSY("l1tex__data_pipe_lsu_wavefronts"), AMOUNT_banks, UNITS, 0},
    {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", AMOUNT_store_sectors, SECTORS, 0},
    {BUSY("sm__inst_executed_pipe_lsu"), AMOUNT_nothing, SECTORS, 0},
    {EXECUTED("global_st"), AMOUNT_instructions, SECTORS, 0},
    {BUSY("l1tex__data_pipe_lsu_wavefronts_mem_shared"), AMOUNT_banks, BANKS, 0},
    {BUSY("l1tex__data_bank_conflicts_pipe_lsu_mem_shared"), AMOUNT_conflicts, BANKS, 0},
    {OPS("bf16_dst_fp32"), AMOUNT_bf16, BF16_DENSE | BF16_SPARSE, HAS_TENSOR},
    {OPS("bf16_dst_fp32_sparsity_off"), AMOUNT_bf16, BF16_DENSE, HAS_TENSOR},
    {OPS("bf16_dst_fp32_sparsity_on"), AMOUNT_nothing, BF16_SPARSE, HAS_TENSOR},
    {OPS("fp16_dst_fp32"), AMOUNT_fp16, FP16, HAS_TENSOR},
    {OPS("tf32_dst_fp32"), AMOUNT_tf32, TF32, HAS_TENSOR},
    {OPS("fp64"), AMOUNT_fp64, FP64, HAS_FP64_TENSOR},
    {OPS("fp64"), AMOUNT_fp64, FP64 | FP64_AGAIN, HAS_SLOW_FP64_TENSOR},
    {OPS("fp8"), AMOUNT_fp8, NARROW, HAS_TENSOR},
    {OPS("int8"), AMOUNT_int8, NARROW, HAS_TENSOR},
    {OPS("fp4_dst_fp32"), AMOUNT_fp4, NARROW, HAS_BLACKWELL},
    {"smsp__sass_thread_inst_executed_op_control_pred_on.sum", AMOUNT_instructions, PATCHED, 0},
    {SASS(dadd), 0},
    {SASS(dmul), 0},
    {SASS(dfma), 0},
    {SASS(fadd), 0},
    {SASS(fmul), 0},
    {SASS(ffma), 0},
    {SASS(ffma2), HAS_BLACKWELL},
    {SASS(hadd), 0},
    {SASS(hmul), 0},
    {SASS(hfma), 0},
};

enum {
    METRICS = sizeof table / sizeof *table
};
_Static_assert(METRICS <= MOST_METRICS, "a set is one word");

int metric_find(const struct chip *chip, const char *name)
{
    for (int i = 0; i < METRICS; i++) {
        if (!(table[i].feature & ~chip->features) && strcmp(table[i].name, name) == 0)
            return i;
    }
    return -1;
}

const char *metric_name(int metric)
{
    return table[metric].name;
}

static unsigned settings_of(metric_bits set)
{
    unsigned settings = 0;
    for (int i = 0; i < METRICS; i++)
        settings |= set >> i & 1 ? table[i].settings : 0;
    return settings;
}

unsigned metrics_passes(metric_bits set)
{
    unsigned settings = settings_of(set);
    return settings ? (unsigned)__builtin_popcount(settings) : 1;
}

bool metrics_patch_code(metric_bits set)
{
    return settings_of(set) & PATCHED;
}

bool metrics_use_hardware(metric_bits set)
{
    return settings_of(set) != PATCHED;
}

void range_add(struct counted_range *range, metric_bits set, unsigned pass, const struct work *work)
{
    unsigned later = settings_of(set);
    for (unsigned i = 0; i < pass; i++)
        later &= later - 1;
    for (int i = 0; i < METRICS; i++) {
        unsigned settings = table[i].settings;
        if (set >> i & 1 && (settings ? settings & later & -later : pass == 0))
            range->values[i] += work->of[table[i].amount] / metrics_passes(1ULL << i);
    }
}

size_t image_size(size_t capacity)
{
    return sizeof(struct image) + capacity * sizeof(struct counted_range);
}

void image_initialize(void *bytes, size_t size)
{
    struct image *image = bytes;
    image->capacity = (size - sizeof *image) / sizeof *image->ranges;
    image->count = 0;
}

bool image_value(const void *bytes, size_t range, int metric, double *value)
{
    const struct image *image = bytes;
    if (range >= image->count || metric < 0)
        return false;
    const struct counted_range *counted = &image->ranges[range];
    *value = counted->metrics >> metric & 1 ? counted->values[metric] : NAN;
    return true;
}
