/* Waits for the work that the program has given its GPUs. One thread at a time, without the lock.
 */
#ifndef ROOF_COLLECTOR_IDLE_H
#define ROOF_COLLECTOR_IDLE_H

#include <stdbool.h>

/* Whether the program has a context already: a primary one, or this thread's. */
bool idle_has_contexts(void);

/* Marks the end of the work so far in those contexts. Before driver 555 it has to wait for it.
 * It does nothing while a stream is captured, since that would spoil the capture. */
void idle_mark(void);

/* Whether the marks were reached within that time. */
bool idle_wait(double seconds);

/* Drops the marks that are left. */
void idle_forget(void);

#endif
