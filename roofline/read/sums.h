/*
 * Totals over the launches of one row or several. A line of `roof report --format csv` states its
 * own, since the means of merged rows don't give them.
 */
#ifndef ROOF_READ_SUMS_H
#define ROOF_READ_SUMS_H

#include <stddef.h>

#include "roofline/model/row.h"

enum roof_merged {
    ROOF_MERGED_RANGES = 1 << 0,
    ROOF_MERGED_PROCESSES = 1 << 1,
    ROOF_MERGED_ALL = ROOF_MERGED_RANGES | ROOF_MERGED_PROCESSES
};

/* As the column `merged` has each set of those. */
extern const char *const roof_merged_names[ROOF_MERGED_ALL + 1];

/* Each is over the rows for which it is known; NaN if there are none. */
struct roof_sums {
    double flops, dram_bytes;
    double saving_ns;    /* if each row ran at its roof */
    double uncounted_ns; /* the time of rows that lack FLOPs or DRAM bytes, or are partial */
    double unseen_ns;    /* the part of that whose kernels roof can't see */
    double useful_flops, useful_bytes;
    /* What the rows with useful work executed; NaN unless all of them were counted. */
    double executed_flops, executed_bytes;
    double step_time_ns, step_saving_ns, step_flops; /* in one step of the steady state */
    unsigned merged;                                 /* of what the rows have several */
};

/* The report's columns that hold them, saving_ns first. The useful work is there per launch. */
struct roof_sum_column {
    const char *name;
    size_t offset;
};
#define ROOF_SUM_COLUMNS 10
#define ROOF_FIRST_STEP_SUM 7
extern const struct roof_sum_column roof_sum_columns[ROOF_SUM_COLUMNS];

/* The time that the row would save at its roof; NaN if it has none. */
double roof_row_saving_ns(const struct roof_row *row);

struct roof_sums roof_sums_none(void);
struct roof_sums roof_sums_of_row(const struct roof_row *row);
void roof_sums_add(struct roof_sums *sums, const struct roof_sums *more);

/* Adds `value` if it is known, to a sum that starts as NaN. */
static inline void roof_add_known(double *sum, double value)
{
    if (roof_known(value))
        *sum = roof_known(*sum) ? *sum + value : value;
}

#endif
