/* Turns the metrics of one launch under Nsight Compute into counts and ceilings. */
#ifndef ROOF_READ_NCU_LAUNCH_H
#define ROOF_READ_NCU_LAUNCH_H

#include <stddef.h>

#include "roofline/model/row.h"
#include "roofline/read/ncu_metrics.h"

struct roof_ncu_count {
    struct roof_ncu_work of;
    double values[ROOF_NCU_FORMS];
};

struct roof_ncu_launch {
    struct roof_row row; /* the names and the shape */
    int major, minor;    /* the compute capability; 0 if unknown */
    double values[ROOF_NCU_WORK][ROOF_NCU_FORMS];
    struct roof_ncu_count *work;
    size_t work_count, work_capacity;
};

void roof_ncu_launch_begin(struct roof_ncu_launch *launch);

/* `value` is in base units. */
void roof_ncu_launch_set(struct roof_ncu_launch *launch, const struct roof_ncu_metric *metric,
                         double value);

/* Fills in the rest of `row`, and frees what the launch holds. */
void roof_ncu_launch_finish(struct roof_ncu_launch *launch);

#endif
