#include "roofline/model/columns.h"

#include <strings.h>

#define AT(field) offsetof(struct roof_row, field)

const struct roof_column roof_columns[] = {
    {"schema", ROOF_COLUMN_WHOLE, AT(schema)},
    {"kernel", ROOF_COLUMN_TEXT, AT(kernel)},
    {"symbol", ROOF_COLUMN_TEXT, AT(symbol)},
    {"nvtx", ROOF_COLUMN_TEXT, AT(nvtx)},
    {"grid", ROOF_COLUMN_TEXT, AT(grid)},
    {"block", ROOF_COLUMN_TEXT, AT(block)},
    {"launches", ROOF_COLUMN_WHOLE, AT(launches)},
    {"time_ns", ROOF_COLUMN_WHOLE, AT(time_ns)},
    {"total_time_ns", ROOF_COLUMN_WHOLE, AT(total_time_ns)},
    {"flops", ROOF_COLUMN_WHOLE, AT(flops)},
    {"flops_fp64", ROOF_COLUMN_WHOLE, AT(work[ROOF_FP64])},
    {"flops_fp32", ROOF_COLUMN_WHOLE, AT(work[ROOF_FP32])},
    {"flops_fp16", ROOF_COLUMN_WHOLE, AT(work[ROOF_FP16])},
    {"flops_tensor_fp64", ROOF_COLUMN_WHOLE, AT(work[ROOF_TENSOR_FP64])},
    {"flops_tensor_tf32", ROOF_COLUMN_WHOLE, AT(work[ROOF_TENSOR_TF32])},
    {"flops_tensor_fp16", ROOF_COLUMN_WHOLE, AT(work[ROOF_TENSOR_FP16])},
    {"flops_tensor_bf16", ROOF_COLUMN_WHOLE, AT(work[ROOF_TENSOR_BF16])},
    {"flops_tensor_fp8", ROOF_COLUMN_WHOLE, AT(work[ROOF_TENSOR_FP8])},
    {"flops_tensor_fp4", ROOF_COLUMN_WHOLE, AT(work[ROOF_TENSOR_FP4])},
    {"ops_tensor_int8", ROOF_COLUMN_WHOLE, AT(work[ROOF_TENSOR_INT8])},
    {"dram_read_bytes", ROOF_COLUMN_WHOLE, AT(dram_read_bytes)},
    {"dram_write_bytes", ROOF_COLUMN_WHOLE, AT(dram_write_bytes)},
    {"dram_bytes", ROOF_COLUMN_WHOLE, AT(bytes[ROOF_DRAM])},
    {"l2_bytes", ROOF_COLUMN_WHOLE, AT(bytes[ROOF_L2])},
    {"l1_bytes", ROOF_COLUMN_WHOLE, AT(bytes[ROOF_L1])},
    {"intensity", ROOF_COLUMN_REAL, AT(intensity)},
    {"gflops_per_s", ROOF_COLUMN_REAL, AT(gflops_per_s)},
    {"dram_gb_per_s", ROOF_COLUMN_REAL, AT(dram_gb_per_s)},
    {"peak_gflops_per_s", ROOF_COLUMN_REAL, AT(peak_gflops_per_s)},
    {"peak_dram_gb_per_s", ROOF_COLUMN_REAL, AT(peak.gb_per_s[ROOF_DRAM])},
    {"roof_percent", ROOF_COLUMN_REAL, AT(roof_percent)},
    {"bound", ROOF_COLUMN_TEXT, AT(bound)},
    {"source", ROOF_COLUMN_TEXT, AT(source)},
    {"flags", ROOF_COLUMN_TEXT, AT(flags)},
    {"sm_clock_mhz", ROOF_COLUMN_WHOLE, AT(sm_clock_mhz)},
    {"device", ROOF_COLUMN_TEXT, AT(device)},
    {"device_uuid", ROOF_COLUMN_TEXT, AT(device_uuid)},
    {"host", ROOF_COLUMN_TEXT, AT(host)},
    {"pid", ROOF_COLUMN_WHOLE, AT(pid)},
    {"rank", ROOF_COLUMN_WHOLE, AT(rank)},
    {"timed_launches", ROOF_COLUMN_WHOLE, AT(timed_launches)},
    {"useful_flops", ROOF_COLUMN_REAL, AT(useful_flops)},
    {"useful_bytes", ROOF_COLUMN_REAL, AT(useful_bytes)},
    {"ceilings", ROOF_COLUMN_TEXT, AT(ceilings)},
    {"peak_l2_gb_per_s", ROOF_COLUMN_REAL, AT(peak.gb_per_s[ROOF_L2])},
    {"peak_l1_gb_per_s", ROOF_COLUMN_REAL, AT(peak.gb_per_s[ROOF_L1])},
    {"peak_fp64_gflops_per_s", ROOF_COLUMN_REAL, AT(peak.gflops_per_s[ROOF_FP64])},
    {"peak_fp32_gflops_per_s", ROOF_COLUMN_REAL, AT(peak.gflops_per_s[ROOF_FP32])},
    {"peak_fp16_gflops_per_s", ROOF_COLUMN_REAL, AT(peak.gflops_per_s[ROOF_FP16])},
    {"peak_tensor_fp64_gflops_per_s", ROOF_COLUMN_REAL, AT(peak.gflops_per_s[ROOF_TENSOR_FP64])},
    {"peak_tensor_tf32_gflops_per_s", ROOF_COLUMN_REAL, AT(peak.gflops_per_s[ROOF_TENSOR_TF32])},
    {"peak_tensor_fp16_gflops_per_s", ROOF_COLUMN_REAL, AT(peak.gflops_per_s[ROOF_TENSOR_FP16])},
    {"peak_tensor_bf16_gflops_per_s", ROOF_COLUMN_REAL, AT(peak.gflops_per_s[ROOF_TENSOR_BF16])},
    {"peak_tensor_fp8_gflops_per_s", ROOF_COLUMN_REAL, AT(peak.gflops_per_s[ROOF_TENSOR_FP8])},
    {"peak_tensor_fp4_gflops_per_s", ROOF_COLUMN_REAL, AT(peak.gflops_per_s[ROOF_TENSOR_FP4])},
    {"peak_tensor_int8_gops_per_s", ROOF_COLUMN_REAL, AT(peak.gflops_per_s[ROOF_TENSOR_INT8])},
    {"run_wall_ns", ROOF_COLUMN_WHOLE, AT(run_wall_ns)},
    {"run_kernel_ns", ROOF_COLUMN_WHOLE, AT(run_kernel_ns)},
    {"run_copy_ns", ROOF_COLUMN_WHOLE, AT(run_copy_ns)},
    {"run_counting_ns", ROOF_COLUMN_WHOLE, AT(run_counting_ns)},
    {"footprint_bytes", ROOF_COLUMN_WHOLE, AT(footprint_bytes)},
    {"operator", ROOF_COLUMN_TEXT, AT(operation)},
    {"shapes", ROOF_COLUMN_TEXT, AT(shapes)},
    {"module", ROOF_COLUMN_TEXT, AT(module)},
    {"phase", ROOF_COLUMN_TEXT, AT(phase)},
    {"line", ROOF_COLUMN_TEXT, AT(line)},
    {"steady_launches", ROOF_COLUMN_WHOLE, AT(steady_launches)},
    {"run_steps", ROOF_COLUMN_WHOLE, AT(run_steps)},
    {"run_step_ns", ROOF_COLUMN_WHOLE, AT(run_step_ns)},
    {"registers", ROOF_COLUMN_WHOLE, AT(registers)},
    {"shared_bytes", ROOF_COLUMN_WHOLE, AT(shared_bytes)},
    {"occupancy_percent", ROOF_COLUMN_REAL, AT(occupancy_percent)},
    {"cause", ROOF_COLUMN_TEXT, AT(cause)},
    {"sm_count", ROOF_COLUMN_WHOLE, AT(sm_count)},
    {"local_bytes", ROOF_COLUMN_WHOLE, AT(local_bytes)},
    {"possible_occupancy_percent", ROOF_COLUMN_REAL, AT(possible_occupancy_percent)},
    {"waves", ROOF_COLUMN_REAL, AT(waves)},
    {"active_sm_percent", ROOF_COLUMN_REAL, AT(active_sm_percent)},
    {"active_lanes", ROOF_COLUMN_REAL, AT(active_lanes)},
    {"issue_percent", ROOF_COLUMN_REAL, AT(issue_percent)},
    {"fp64_percent", ROOF_COLUMN_REAL, AT(fp64_percent)},
    {"integer_percent", ROOF_COLUMN_REAL, AT(integer_percent)},
    {"special_percent", ROOF_COLUMN_REAL, AT(special_percent)},
    {"l1_percent", ROOF_COLUMN_REAL, AT(l1_percent)},
    {"shared_percent", ROOF_COLUMN_REAL, AT(shared_percent)},
    {"conflict_percent", ROOF_COLUMN_REAL, AT(conflict_percent)},
    {"l2_percent", ROOF_COLUMN_REAL, AT(l2_percent)},
    {"atomic_percent", ROOF_COLUMN_REAL, AT(atomic_percent)},
    {"shared_atomic_percent", ROOF_COLUMN_REAL, AT(shared_atomic_percent)},
    {"local_percent", ROOF_COLUMN_REAL, AT(local_percent)},
    {"sectors_per_load", ROOF_COLUMN_REAL, AT(sectors_per_load)},
    {"sectors_per_store", ROOF_COLUMN_REAL, AT(sectors_per_store)},
    {"excess_sectors_percent", ROOF_COLUMN_REAL, AT(excess_sectors_percent)},
    {"widest_load_bytes", ROOF_COLUMN_WHOLE, AT(widest_load_bytes)},
    {"widest_store_bytes", ROOF_COLUMN_WHOLE, AT(widest_store_bytes)},
};
const size_t roof_column_count = sizeof roof_columns / sizeof *roof_columns;

const struct roof_column *roof_column_find(const char *name)
{
    for (size_t i = 0; i < roof_column_count; i++) {
        if (strcasecmp(roof_columns[i].name, name) == 0)
            return &roof_columns[i];
    }
    return NULL;
}

double roof_column_number(const struct roof_column *column, const struct roof_row *row)
{
    return *(const double *)((const char *)row + column->offset);
}

const char *roof_column_text(const struct roof_column *column, const struct roof_row *row)
{
    return *(const char *const *)((const char *)row + column->offset);
}

void roof_column_set_number(const struct roof_column *column, struct roof_row *row, double value)
{
    *(double *)((char *)row + column->offset) = value;
}

void roof_column_set_text(const struct roof_column *column, struct roof_row *row, const char *text)
{
    *(const char **)((char *)row + column->offset) = text;
}
