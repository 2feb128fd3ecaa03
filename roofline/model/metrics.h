/*
 * Which metrics make up each quantity, for the collector and for the reader of Nsight Compute's
 * files. A chip uses those that it has.
 */
#ifndef ROOF_MODEL_METRICS_H
#define ROOF_MODEL_METRICS_H

#include <stddef.h>

#include "roofline/model/quantities.h"

/* In the order of the plan's passes. */
enum role {
    ROLE_TRAFFIC,
    ROLE_TENSOR,
    ROLE_EXTRA,
    /* The evidence for a cause, in one pass each. A row is complete without them. */
    ROLE_UNITS,
    ROLE_SECTORS,
    ROLE_BANKS,
    ROLE_ARITHMETIC,
    ROLE_FOOTPRINT, /* which no pass counts */
};

#define CAUSE_ROLES (1U << ROLE_UNITS | 1U << ROLE_SECTORS | 1U << ROLE_BANKS)

/* The compiler also uses these instructions to load constants and to convert, which is no work. */
enum half_instruction {
    HALF_ADD = 1 << 0,
    HALF_FMA = 1 << 1,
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
     * parts all fit into its role's first pass, or not at all.
     */
    const char *names;
    /* Metrics that add up to it, split by spaces, for chips on which it takes several passes. */
    const char *parts;
    /* If not 0, it counts only for kernels that compute with this half instruction. */
    unsigned half;
};

extern const struct metric metrics[];
extern const size_t metric_count;

/* The first entry that has `name` among its `names`, or NULL. */
const struct metric *metric_named(const char *name);

/* The kind of work of tensor metrics whose source is, say, "fp16" or "fp4_fp6"; -1 for none. */
int metric_tensor_work(const char *source);

/* How the values of several launches make one. */
enum roof_combination {
    ROOF_COMBINE_SUM,   /* It grows with the work, and is averaged over launches. */
    ROOF_COMBINE_RATIO, /* It does not, and is averaged over time. */
    ROOF_COMBINE_MAXIMUM,
};

/* For a name in ROOF_METRICS. */
enum roof_combination roof_metric_combination(const char *name);

/*
 * Counts that can't be 0 for a kernel that ran: one for hardware passes, one for patched code.
 * Every thread's exit is a control instruction. Counting all instructions would take twice as long.
 */
#define HARDWARE_SENTINEL "gpu__time_duration.sum"
#define PATCHED_SENTINEL "smsp__sass_thread_inst_executed_op_control_pred_on.sum"

#endif
