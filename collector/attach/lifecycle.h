/* The collector's start and end in one process. */
#ifndef ROOF_COLLECTOR_LIFECYCLE_H
#define ROOF_COLLECTOR_LIFECYCLE_H

#include <stdbool.h>

/* Once, when CUDA starts. */
void lifecycle_start(void);
bool lifecycle_started(void);

/* In a forked child, which can't use CUDA and leaves all output to its parent. */
void lifecycle_after_fork(void);

#endif
