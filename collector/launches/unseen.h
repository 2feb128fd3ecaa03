/*
 * GPU time that has no activity records: kernels launched from the device, and with some CUPTI
 * releases the bodies of conditional nodes. Two events bracket the launch, and what the records
 * leave of that time becomes a row. Under the collector's lock.
 */
#ifndef ROOF_COLLECTOR_UNSEEN_H
#define ROOF_COLLECTOR_UNSEEN_H

#include "collector/launches/gpus.h"

/* `launcher` is the kernel that launches others, or NULL for conditional nodes. NULL on failure,
 * which the other functions take too. */
struct bracket *unseen_begin(struct gpu *gpu, struct queue queue, const struct kernel *launcher,
                             struct range *range);
struct cell *unseen_cell(const struct bracket *bracket);
void unseen_end(struct bracket *bracket, bool launched);

/* Takes in the times of those that have ended. */
void unseen_collect(void);
void unseen_forget(CUcontext context);

#endif
