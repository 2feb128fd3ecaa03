#include "roofline/model/metrics.h"

#include <stdio.h>
#include <string.h>

#define PIPE(name) "sm__inst_executed_pipe_" name ".sum"
#define OPS(name) "sm__ops_path_tensor_" name ".sum"
#define BY_SPARSITY(name) OPS(name "_sparsity_off") " " OPS(name "_sparsity_on")
#define SECTORS(name) "lts__t_sectors_op_" name ".sum"
#define SASS(name) "smsp__sass_thread_inst_executed_op_" name "_pred_on.sum"
#define BUSY(name) name ".avg.pct_of_peak_sustained_elapsed"
#define EXECUTED(name) "smsp__inst_executed_op_" name "_pred_on_any.sum"
#define GLOBAL_SECTORS(name) "l1tex__t_sectors_pipe_lsu_mem_global_op_" name ".sum"

#define TRAFFIC(quantity, weight, names)                                                           \
    {                                                                                              \
        ROLE_TRAFFIC, quantity, weight, names, NULL, 0                                             \
    }
#define IF_FREE(quantity, weight, parts)                                                           \
    {                                                                                              \
        ROLE_TRAFFIC, quantity, weight, NULL, parts, 0                                             \
    }
#define TENSOR(kind, names, parts)                                                                 \
    {                                                                                              \
        ROLE_TENSOR, kind, 1, names, parts, 0                                                      \
    }
#define EVIDENCE(role, quantity, parts)                                                            \
    {                                                                                              \
        ROLE_##role, QUANTITY_##quantity, 1, NULL, parts, 0                                        \
    }
#define ARITHMETIC(kind, weight, name, half)                                                       \
    {                                                                                              \
        ROLE_ARITHMETIC, kind, weight, SASS(name), NULL, half                                      \
    }

const struct metric metrics[] = {
    TRAFFIC(QUANTITY_DURATION, 1, HARDWARE_SENTINEL),
    TRAFFIC(QUANTITY_DRAM_READ, 1, "dram__bytes_read.sum|dram__bytes_op_read.sum"),
    TRAFFIC(QUANTITY_DRAM_WRITE, 1, "dram__bytes_write.sum|dram__bytes_op_write.sum"),
    TRAFFIC(QUANTITY_L2, 1, "lts__t_bytes.sum"),
    TRAFFIC(QUANTITY_L1, 1, "l1tex__t_bytes.sum"),
    TRAFFIC(QUANTITY_TENSOR_INSTRUCTIONS, 1, PIPE("tensor_v2") "|" PIPE("tensor")),
    /* Half arithmetic and constant loads that merely borrow the tensor pipe. */
    TRAFFIC(QUANTITY_TENSOR_INSTRUCTIONS, -1, PIPE("tensor_op_hmma_type_hfma2")),
    TRAFFIC(QUANTITY_TENSOR_INSTRUCTIONS, 1, PIPE("tc")),
    TRAFFIC(QUANTITY_TENSOR_INSTRUCTIONS, 1, PIPE("fp64_op_dmma")),
    /* The first takes up to five passes on all chips but GH100. */
    IF_FREE(QUANTITY_L2_WRITTEN, 1, "l1tex__m_l1tex2xbar_write_bytes.sum"),
    IF_FREE(QUANTITY_L2_WRITTEN, 32, SECTORS("write") " " SECTORS("red") " " SECTORS("atom")),
    TRAFFIC(QUANTITY_CYCLES, 1, "sm__cycles_elapsed.avg"),

    /* The likeliest types come first, so that a short run has its main counts. */
    TENSOR(ROOF_TENSOR_BF16, OPS("src_bf16_dst_fp32"), BY_SPARSITY("src_bf16_dst_fp32")),
    TENSOR(ROOF_TENSOR_FP8, OPS("src_fp8") "|" OPS("src_fp8_dst_fp32"), NULL),
    TENSOR(ROOF_TENSOR_FP16, OPS("op_hgmma_src_fp16"), NULL),
    TENSOR(ROOF_TENSOR_FP16,
           OPS("src_fp16_dst_fp32") "|" OPS("op_hmma_src_fp16_dst_fp32") "|" OPS(
               "src_fp16_bf16_tf32_dst_fp32"),
           BY_SPARSITY("src_fp16_dst_fp32")),
    TENSOR(ROOF_TENSOR_TF32, OPS("src_tf32_dst_fp32"),
           OPS("op_hmma_src_tf32_dst_fp32") " " OPS("op_utchmma_src_tf32_dst_fp32")),
    TENSOR(ROOF_TENSOR_FP16, OPS("src_fp16_dst_fp16") "|" OPS("op_hmma_src_fp16_dst_fp16"),
           OPS("op_hmma_src_fp16_dst_fp16") " " OPS("op_utchmma_src_fp16_dst_fp16")),
    TENSOR(ROOF_TENSOR_FP64, OPS("src_fp64"), NULL),
    TENSOR(ROOF_TENSOR_FP8, OPS("src_fp8_dst_fp16"), NULL),
    /* Instructions that can mix 4, 6 and 8 bits run at the rate of fp8. */
    TENSOR(ROOF_TENSOR_FP8, OPS("src_fp4_fp6_fp8_dst_fp32") "|" OPS("src_fp4_fp6_dst_fp32"),
           BY_SPARSITY("src_fp4_fp6_fp8_dst_fp32")),
    TENSOR(ROOF_TENSOR_FP8, OPS("src_fp4_fp6_fp8_dst_fp16") "|" OPS("src_fp4_fp6_dst_fp16"), NULL),
    TENSOR(ROOF_TENSOR_FP4, OPS("src_fp4_dst_fp32"), NULL),
    TENSOR(ROOF_TENSOR_INT8, OPS("op_igmma_src_int8") "|" OPS("op_utcimma_src_int8"), NULL),
    TENSOR(ROOF_TENSOR_INT8, OPS("op_imma_src_int8"), BY_SPARSITY("op_imma_src_int8")),
    /* Only for chips that count int8 as a whole. */
    TENSOR(ROOF_TENSOR_INT8, "!" OPS("op_imma_src_int8") "|" OPS("src_int8"),
           BY_SPARSITY("src_int8")),

    EVIDENCE(UNITS, ACTIVE_CYCLES, "sm__cycles_active.avg"),
    EVIDENCE(UNITS, MOST_ACTIVE_CYCLES, "sm__cycles_active.max"),
    EVIDENCE(UNITS, OCCUPANCY, "sm__warps_active.avg.pct_of_peak_sustained_active"),
    EVIDENCE(UNITS, ISSUE_BUSY, BUSY("sm__inst_executed")),
    EVIDENCE(UNITS, WARP_INSTRUCTIONS, "sm__inst_executed.sum"),
    EVIDENCE(UNITS, THREAD_INSTRUCTIONS, "smsp__thread_inst_executed_pred_on.sum"),
    EVIDENCE(UNITS, L1_BUSY, BUSY("l1tex__data_pipe_lsu_wavefronts")),
    /* The atomics on one address all go through one slice of L2. */
    EVIDENCE(UNITS, ATOMIC_BUSY,
             "lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed"),
    EVIDENCE(UNITS, FP64_BUSY, BUSY("sm__pipe_fp64_cycles_active")),

    EVIDENCE(SECTORS, LOAD_SECTORS, GLOBAL_SECTORS("ld")),
    EVIDENCE(SECTORS, STORE_SECTORS, GLOBAL_SECTORS("st")),
    /* From Ampere on, a load can go straight to shared memory. */
    EVIDENCE(SECTORS, LOADS, EXECUTED("global_ld") " " EXECUTED("ldgsts")),
    EVIDENCE(SECTORS, LOADS, EXECUTED("global_ld")),
    EVIDENCE(SECTORS, STORES, EXECUTED("global_st")),
    EVIDENCE(SECTORS, L2_BUSY, BUSY("lts__t_tag_requests")),
    EVIDENCE(SECTORS, LOAD_STORE_BUSY, BUSY("sm__inst_executed_pipe_lsu")),

    EVIDENCE(BANKS, SHARED_BUSY, BUSY("l1tex__data_pipe_lsu_wavefronts_mem_shared")),
    EVIDENCE(BANKS, CONFLICT_BUSY, BUSY("l1tex__data_bank_conflicts_pipe_lsu_mem_shared")),
    EVIDENCE(BANKS, SHARED_ATOMIC_BUSY, BUSY("l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom")),
    EVIDENCE(BANKS, LOCAL_ACCESSES, EXECUTED("local_ld") " " EXECUTED("local_st")),
    EVIDENCE(BANKS, SPECIAL_BUSY, BUSY("sm__inst_executed_pipe_xu")),
    EVIDENCE(BANKS, INTEGER_BUSY, BUSY("sm__inst_executed_pipe_alu")),
    EVIDENCE(BANKS, L2_OUTPUT_BUSY, BUSY("lts__lts2xbar_cycles_active")),

    {ROLE_ARITHMETIC, QUANTITY_BRANCHES, 1, PATCHED_SENTINEL, NULL, 0},
    ARITHMETIC(ROOF_FP64, 1, "dadd", 0),
    ARITHMETIC(ROOF_FP64, 1, "dmul", 0),
    ARITHMETIC(ROOF_FP64, 2, "dfma", 0),
    ARITHMETIC(ROOF_FP32, 1, "fadd", 0),
    ARITHMETIC(ROOF_FP32, 1, "fmul", 0),
    ARITHMETIC(ROOF_FP32, 2, "ffma", 0),
    ARITHMETIC(ROOF_FP32, 2, "fadd2", 0),
    ARITHMETIC(ROOF_FP32, 2, "fmul2", 0),
    ARITHMETIC(ROOF_FP32, 4, "ffma2", 0),
    /* Half instructions work on a packed pair. */
    ARITHMETIC(ROOF_FP16, 2, "hadd", HALF_ADD),
    ARITHMETIC(ROOF_FP16, 2, "hmul", 0),
    ARITHMETIC(ROOF_FP16, 4, "hfma", HALF_FMA),
};
const size_t metric_count = sizeof metrics / sizeof *metrics;

const struct metric *metric_named(const char *name)
{
    size_t length = strlen(name);
    for (const struct metric *metric = metrics; metric < metrics + metric_count; metric++) {
        for (const char *at = metric->names; at && *at; at += *at == '|') {
            size_t own_length = strcspn(at, "|");
            if (own_length == length && memcmp(at, name, length) == 0)
                return metric;
            at += own_length;
        }
    }
    return NULL;
}

int metric_tensor_work(const char *source)
{
    char alone[64], with_result[64];
    snprintf(alone, sizeof alone, "_src_%s.", source);
    snprintf(with_result, sizeof with_result, "_src_%s_dst_", source);
    for (const struct metric *metric = metrics; metric < metrics + metric_count; metric++) {
        if (metric->role == ROLE_TENSOR && metric->names &&
            (strstr(metric->names, alone) || strstr(metric->names, with_result)))
            return metric->quantity;
    }
    return -1;
}

/* The last part of a metric's name tells: a counter's roll-ups are sum, avg, min and max. */
enum roof_combination roof_metric_combination(const char *name)
{
    const char *end = strrchr(name, '.');
    if (!end || strcmp(end, ".sum") == 0 || strcmp(end, ".avg") == 0)
        return ROOF_COMBINE_SUM;
    return strcmp(end, ".max") == 0 ? ROOF_COMBINE_MAXIMUM : ROOF_COMBINE_RATIO;
}
