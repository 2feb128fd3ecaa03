/*
 * A counted launch waits for all earlier work and holds back all later work. So no launch is
 * counted that may need later work in order to end, and none while such work is on a GPU. All of
 * this is under the collector's lock.
 */
#ifndef ROOF_COLLECTOR_WAITING_H
#define ROOF_COLLECTOR_WAITING_H

#include "collector/program/launch.h"

/* Follows work that was just submitted and may wait: a kernel, or with NULL anything else. */
void waiting_watch(struct queue queue, struct function *function);

/* The program is about to submit work, which a watched kernel in another stream may be waiting for.
 */
void waiting_note_submission(struct queue queue);

/* It has made a stream or a context whose work can run beside the legacy default stream's. */
void waiting_note_concurrency(void);
void waiting_forget_context(CUcontext context);

/* Whether any later work on a GPU could start before work in this queue ends. */
bool waiting_can_be_overtaken(struct queue queue);

/* Whether all watched work has ended. */
bool waiting_clear(void);
/* The same, after a bounded wait if the work is in this queue or if `insist` is set. */
bool waiting_clear_soon(struct queue queue, bool insist);

#endif
