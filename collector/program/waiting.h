/*
 * A counted launch waits for all earlier work and holds back all later work. So no launch is
 * counted that may need later work in order to end, and none while such work is on a GPU. All of
 * this is under the collector's lock.
 */
#ifndef ROOF_COLLECTOR_WAITING_H
#define ROOF_COLLECTOR_WAITING_H

#include "collector/program/kernel.h"

/* Follows work that was just submitted and may wait: a kernel, or with NULL anything else. */
void waiting_watch(struct queue queue, struct kernel *kernel);

/* Follows all that the context has been given so far, from the next submission to it on. */
void waiting_watch_context(CUcontext context);

/* The program is about to submit work, which a watched kernel in another stream may be waiting for.
 */
void waiting_note_submission(struct queue queue);

/*
 * It has waited for a queue, or with a NULL stream for a context. That settles work whose end roof
 * can't see. `mark` is what waiting_mark() gave before the wait, and needs no lock.
 */
uint64_t waiting_mark(void);
void waiting_note_synchronized(struct queue queue, uint64_t mark);

/* It has made a stream or a context whose work can run beside the legacy default stream's. This
 * needs no lock. */
void waiting_note_concurrency(void);

/* The context has ended. With NULL, calls were not followed for a while, and any work may wait. */
void waiting_forget(CUcontext context);

/* Whether a launch of the kernel in this queue may wait for work that a count would hold back. */
bool waiting_threatens(struct queue queue, struct kernel *kernel);

/* Whether all watched work has ended. */
bool waiting_clear(void);
/* The same, after a bounded wait. */
bool waiting_clear_soon(void);

#endif
