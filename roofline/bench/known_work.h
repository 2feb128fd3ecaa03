/* One run of roof-known-work under the collector, whose options are in the environment. */
#ifndef ROOF_BENCH_KNOWN_WORK_H
#define ROOF_BENCH_KNOWN_WORK_H

#include "roofline/bench/checks.h"
#include "roofline/model/twin_verdict.h"

struct roof_known_work {
    char *library, *program; /* paths; NULL for one that is not installed */
    char *repeats, *only, *device;
    struct roof_checks checks;

    bool reached_gpu;
    /* These two are only for a check of twins. */
    char gpu_name[64];
    struct roof_twin_verdict verdict;
};

/* Prints the comparison, and returns the exit status. */
int roof_known_work_run(struct roof_known_work *work);

#endif
