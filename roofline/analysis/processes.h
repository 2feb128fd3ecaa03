/* Where each process's wall time went on each GPU, and how evenly the work was shared. */
#ifndef ROOF_ANALYSIS_PROCESSES_H
#define ROOF_ANALYSIS_PROCESSES_H

#include <stddef.h>

#include "roofline/model/row.h"
#include "roofline/read/pool.h"

/*
 * Copies may overlap kernels, and counted kernels run during roof's counting. So the wall time is
 * shared out in this order: kernels, copies, counting, and as `idle_ns` the rest, a lower bound.
 */
struct roof_time_split {
    double wall_ns, kernel_ns, copy_ns, counting_ns, idle_ns;
    double kernel_share_ns, copy_share_ns, counting_share_ns;
};

struct roof_process {
    const char *name, *host, *device_uuid;
    double rank, pid;
    struct roof_time_split split;
    /* Collectives wait for the slowest rank, which would hide it, so their time is kept apart. */
    double work_ns, waiting_ns;
};

struct roof_processes {
    struct roof_process *items; /* the most work first; the caller frees it */
    size_t count;
    struct roof_time_split split; /* summed */
    double mean_work_ns;
    double imbalance_percent; /* the most work over the mean; NaN for one process */
};

/* As for qsort(); 0 for rows of one process on one GPU. */
int roof_processes_order(const struct roof_row *a, const struct roof_row *b);
/* The same for pointers to rows. */
int roof_processes_compare(const void *left, const void *right);

/* Names go into `texts`. */
struct roof_processes roof_processes_find(const struct roof_row *rows, size_t count,
                                          struct roof_pool *texts);

#endif
