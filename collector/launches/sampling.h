/*
 * Chooses how launches are timed. A record costs about 2 microseconds, so where launches come fast
 * and their durations are known, only bursts of them get one. Under the collector's lock.
 */
#ifndef ROOF_COLLECTOR_SAMPLING_H
#define ROOF_COLLECTOR_SAMPLING_H

#include "collector/launches/executables.h"

/* Whether the launch that is about to happen gets an activity record. `cell` may be NULL. */
bool sampling_times(struct gpu *gpu, const struct cell *cell, const struct launch *launch,
                    bool needed);

/* The same for all kernels of a graph. */
bool sampling_times_graph(struct gpu *gpu, const struct graph_facts *facts, bool needed);

/* Whether the cell's next launch can't wait for the next burst. */
bool sampling_is_needed(const struct profile *profile, const struct cell *cell);
bool sampling_pauses(void);

/* Before each copy, since all of those are timed. */
void sampling_note_copy(void);
/* A stream waits for something. */
void sampling_note_wait(void);

/* Before work outside the period that is collected. */
void sampling_rest(void);

#endif
