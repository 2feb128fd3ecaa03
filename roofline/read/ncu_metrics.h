/* The metrics of Nsight Compute that a roofline needs, by name or by the details page's label. */
#ifndef ROOF_READ_NCU_METRICS_H
#define ROOF_READ_NCU_METRICS_H

#include <stdbool.h>

#include "roofline/model/metrics.h"

enum roof_ncu_counter {
    ROOF_NCU_TIME,
    ROOF_NCU_SM_CYCLES,
    ROOF_NCU_DRAM_CYCLES,
    ROOF_NCU_DRAM_BYTES, /* and the next two in the order of enum roof_level */
    ROOF_NCU_L2_BYTES,
    ROOF_NCU_L1_BYTES,
    ROOF_NCU_DRAM_READ_BYTES,
    ROOF_NCU_DRAM_WRITE_BYTES,
    ROOF_NCU_SM_COUNT,
    ROOF_NCU_SM_KHZ,
    ROOF_NCU_MEMORY_KHZ,
    ROOF_NCU_BUS_BITS,
    ROOF_NCU_WORK /* stands for many: each instruction and each tensor path */
};

enum roof_ncu_form {
    ROOF_NCU_TOTAL,
    ROOF_NCU_PER_SECOND,
    ROOF_NCU_PER_CYCLE,
    ROOF_NCU_PEAK_PER_CYCLE,
    ROOF_NCU_PERCENT_OF_PEAK,
    ROOF_NCU_FORMS
};

/* The parts of a name such as op_hmma_src_fp16_dst_fp32_sparsity_off. */
enum roof_ncu_field {
    ROOF_NCU_OP,
    ROOF_NCU_SOURCE,
    ROOF_NCU_RESULT,
    ROOF_NCU_SPARSITY,
    ROOF_NCU_FIELDS
};

/* An instruction of the ordinary pipes, or else a path through the tensor cores. */
struct roof_ncu_work {
    int kind; /* enum roof_work; -1 for a type that roof has no column for */
    const struct metric *instruction;
    char path[ROOF_NCU_FIELDS][20]; /* "" where the path takes in all values of a field */
};

struct roof_ncu_metric {
    int counter, form;
    double factor; /* from the value to bytes, instructions, nanoseconds or cycles */
    bool indirect; /* worked out from another metric, which is the better source */
    struct roof_ncu_work work;
};

/* False for a metric of no use here. `item` is the Body Item Label, or "". */
bool roof_ncu_metric_find(const char *name, const char *item, const char *unit,
                          struct roof_ncu_metric *metric);

/* What one `unit` is in base units, times being in nanoseconds. NaN if it is unknown. */
double roof_ncu_unit_factor(const char *unit);

#endif
