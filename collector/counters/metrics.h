/* Which CUPTI metrics make up each quantity. A chip uses those that it has. */
#ifndef ROOF_COLLECTOR_METRICS_H
#define ROOF_COLLECTOR_METRICS_H

#include <stddef.h>

#include "roofline/model/ceilings.h"
#include "roofline/model/options.h"

/* The first quantities are the kinds of work, numbered as in enum roof_work. */
enum quantity {
    QUANTITY_DRAM_READ = ROOF_WORK_KINDS,
    QUANTITY_DRAM_WRITE,
    QUANTITY_L2,
    QUANTITY_L1,
    QUANTITY_L2_WRITTEN, /* by the kernel itself */
    QUANTITY_DURATION,
    QUANTITY_CYCLES,
    QUANTITY_TENSOR_INSTRUCTIONS,
    QUANTITY_BRANCHES,
    QUANTITY_EXTRA, /* the first of ROOF_METRICS */
    QUANTITIES = QUANTITY_EXTRA + ROOF_MAX_EXTRA_METRICS
};

static inline bool quantity_is_tensor_work(int quantity)
{
    return quantity < ROOF_WORK_KINDS && roof_work_is_tensor(quantity);
}

/* In the order of the plan's passes. */
enum role {
    ROLE_TRAFFIC,
    ROLE_TENSOR,
    ROLE_EXTRA,
    ROLE_ARITHMETIC,
};

struct metric {
    enum role role;
    int quantity;
    double weight;
    /*
     * Names that chips or CUPTI releases use for the same count, split by "|", the best first. A
     * chip that has a name marked "!" counts this elsewhere in the table.
     *
     * NULL for a quantity that is worth no pass of its own. It is counted by the first entry whose
     * parts all fit into the plan's first pass, or not at all.
     */
    const char *names;
    /* Metrics that add up to it, split by spaces, for chips on which it takes several passes. */
    const char *parts;
    /* It counts only for kernels with this trait, if that is not 0. */
    unsigned trait;
};

extern const struct metric metrics[];
extern const size_t metric_count;

/*
 * Counts that can't be 0 for a kernel that ran: one for hardware passes, one for patched code.
 * Every thread's exit is a control instruction. Counting all instructions would take twice as long.
 */
#define HARDWARE_SENTINEL "gpu__time_duration.sum"
#define PATCHED_SENTINEL "smsp__sass_thread_inst_executed_op_control_pred_on.sum"

#endif
