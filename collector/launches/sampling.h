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

/* Whether the cell's next launch should be timed, whatever the schedule. */
bool sampling_needs(const struct gpu *gpu, const struct cell *cell);

/* Whether a launch of a graph with this many kernels should be timed. */
bool sampling_wants_graph(struct gpu *gpu, size_t kernels, bool needed);

/* Turns kernels' records on or off if it can, and returns whether they are on. No other thread's
 * sampling changes that until sampling_let_go(). */
bool sampling_hold(bool on);
void sampling_let_go(void);

/*
 * Before a graph of the program's own runs with records. Every graph's launch then turns them on
 * until sampling_stop(), also outside the period: one that runs with them off would write its times
 * into the records of its last launch that had any.
 */
void sampling_time_everything(void);
/* Whether that has happened, or the options ask for it. */
bool sampling_times_every_graph(void);

/* Before each copy, since all of those in the period are timed. */
void sampling_note_copy(bool collected);
/* A stream waits for something. */
void sampling_note_wait(void);

/* Before work outside the period that is collected. */
void sampling_rest(void);
/* Once the period has ended, and its records are in. */
void sampling_stop(void);

#endif
