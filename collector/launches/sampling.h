/*
 * Chooses how launches are timed. A record costs about 2 microseconds, so where launches come fast
 * and their durations are known, only bursts of them get one. Under the collector's lock.
 */
#ifndef ROOF_COLLECTOR_SAMPLING_H
#define ROOF_COLLECTOR_SAMPLING_H

#include "collector/launches/gpus.h"

/* Whether the launch that is about to happen gets an activity record. `cell` may be NULL. */
bool sampling_times(struct gpu *gpu, const struct cell *cell, const struct launch *launch,
                    bool needed);

/*
 * Before a graph's launch. Records then stay on until sampling_stop(), also outside the period: a
 * graph that runs with them off writes its times into the records of its last launch that had any.
 */
void sampling_time_everything(void);

/* Before each copy, since all of those in the period are timed. */
void sampling_note_copy(bool collected);
/* A stream waits for something. */
void sampling_note_wait(void);

/* Before work outside the period that is collected. */
void sampling_rest(void);
/* Once the period has ended, and its records are in. */
void sampling_stop(void);

#endif
