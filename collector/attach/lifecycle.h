/* The collector's start and end in one process. */
#ifndef ROOF_COLLECTOR_LIFECYCLE_H
#define ROOF_COLLECTOR_LIFECYCLE_H

#include <stdbool.h>

/* For a whole run: when the library is loaded, and when CUDA starts. */
void lifecycle_expect_run(void);
void lifecycle_start_run(void);
bool lifecycle_awaits_cuda(void);

/* For blocks, from one thread at a time. Outside a run this starts the collector in standby.
 * Returns NULL once it is subscribed, or else why not. */
const char *lifecycle_attach(void);
/* Leaves CUPTI to others, except in a run. False if the program's work does not allow that now. */
bool lifecycle_detach(void);
/* Whether the program may have used CUDA while the collector was not attached. */
bool lifecycle_has_gap(void);

bool lifecycle_is_subscribed(void);
struct subscription *lifecycle_subscription(void);

/* Before _exit or exec. Safe in a signal handler and after vfork(), and the process may go on. */
void lifecycle_end_abruptly(void);

/* In a forked child, which can't use CUDA and leaves all output to its parent. */
void lifecycle_after_fork(void);

#endif
