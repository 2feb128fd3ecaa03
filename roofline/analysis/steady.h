/* The steady state, in which a program repeats one step. */
#ifndef ROOF_ANALYSIS_STEADY_H
#define ROOF_ANALYSIS_STEADY_H

#include "roofline/read/table.h"

/* Times and counts are those of one step. With several processes, they are the means. */
struct roof_steady {
    double steps; /* NaN if there is no steady state, and so is all else */
    double processes;
    double step_ns; /* NaN if counting slowed the steps */
    double busy_ns; /* with kernels that overlap taken once */
    double copy_ns; /* at most, since start-up's copies are in it */
    double busy_percent, gflops_per_s, peak_percent;
    int kind;        /* of most FLOPs, whose peak that is */
    bool is_partial; /* much of the time lacks counts */
    /* Summed over the processes: one step's kernels, and all launches outside the steps. */
    double kernel_ns, outside_ns;
};

static inline bool roof_steady_is_found(const struct roof_steady *steady)
{
    return roof_known(steady->steps);
}

/* In a run that has a steady state. */
static inline bool roof_row_is_steady(const struct roof_row *row)
{
    return row->steady_launches > 0 && row->run_steps > 0;
}

struct roof_steady roof_steady_of(const struct roof_table *table);

/* For --whole-run. */
void roof_steady_forget(struct roof_table *table);

/* Leaves only the steady rows, with their launches in the steps. Lines of a report lose their sums.
 */
void roof_steady_keep(struct roof_table *table);

/* A few sentences on its time, the GPU's load and the FLOP rate. The caller frees them. */
char *roof_steady_text(const struct roof_steady *steady);

#endif
