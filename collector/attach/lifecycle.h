/* The collector's start and end in one process. */
#ifndef ROOF_COLLECTOR_LIFECYCLE_H
#define ROOF_COLLECTOR_LIFECYCLE_H

#include <stdbool.h>

/* Once, when CUDA starts. */
void lifecycle_start(void);
bool lifecycle_started(void);
bool lifecycle_is_subscribed(void);

/* Before _exit or exec. Safe in a signal handler and after vfork(), and the process may go on. */
void lifecycle_end_abruptly(void);

/* In a forked child, which can't use CUDA and leaves all output to its parent. */
void lifecycle_after_fork(void);

#endif
