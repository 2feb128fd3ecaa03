/* Lets the processes of one user on one machine, such as a job's ranks, share a check of twins. */
#ifndef ROOF_BENCH_SHARED_CHECK_H
#define ROOF_BENCH_SHARED_CHECK_H

#include "roofline/model/twin_verdict.h"

typedef struct roof_twin_verdict roof_twin_checker(const void *data);

/* The verdict that is kept, or that another process is working on, or else that of `check`. */
struct roof_twin_verdict roof_shared_check(const char *gpu_name, roof_twin_checker *check,
                                           const void *data);

#endif
