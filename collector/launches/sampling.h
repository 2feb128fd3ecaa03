/*
 * Chooses how launches are timed. A record costs about 2 microseconds, so where launches come fast
 * and their durations are known, only bursts of them get one. Under the collector's lock.
 */
#ifndef ROOF_COLLECTOR_SAMPLING_H
#define ROOF_COLLECTOR_SAMPLING_H

#include "collector/program/device.h"
#include "collector/program/launch.h"

/* Whether the launch that is about to happen gets an activity record. `cell` may be NULL. */
bool sampling_times(struct device *device, struct cell *cell, const struct launch *launch);
/* For a launch outside the stretch that is collected, and for a stream that waits. */
void sampling_note_other_work(void);

/* Before each copy, since all of those are timed. */
void sampling_note_copy(void);

/* From here on every launch is timed. */
void sampling_stop(void);

#endif
