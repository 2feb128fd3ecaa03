/* What moved between two runs, and whether it is more than noise. */
#ifndef ROOF_ANALYSIS_CHANGE_H
#define ROOF_ANALYSIS_CHANGE_H

#include <stdbool.h>
#include <stddef.h>

#include "roofline/analysis/pair.h"

/* Percentages are of the old value: per launch, or for a piece of code over runs of equal length.
 */
struct roof_change {
    const char *name;
    struct roof_pair pair;
    /* slower or faster per launch; else more or fewer launches, or same; came, went or untimed */
    const char *verdict;
    double time_percent, noise_percent, flops_percent, bytes_percent, intensity_percent;
    double launches_percent;
    double effect_ns; /* on the new run's GPU time */
    double lost_ns;   /* the part of that which `time_percent` stands for */
    bool regression;
};

/* The old run's point, or the new run's for one that came. */
static inline const struct roof_row *roof_change_row(const struct roof_change *change)
{
    return change->pair.before ? change->pair.before : change->pair.after;
}

struct roof_comparison {
    struct roof_change *changes; /* regressions, then by effect; the caller frees it */
    size_t count;
    /* How many times as often most kernels were launched; the old total is scaled by it. */
    double length_ratio;
    /* Typical time by launches, without kernels that wait. */
    double before_ns, after_ns, total_percent;
    bool total_regression;
    size_t regressions; /* among `changes` */
};

/* With a `limit_percent` of NaN nothing is a regression. */
struct roof_comparison roof_compare(const struct roof_groups *before,
                                    const struct roof_groups *after, double limit_percent);

#endif
