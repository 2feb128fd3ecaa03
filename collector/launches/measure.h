/* Tells the policy how things stand, and carries out what it decides. */
#ifndef ROOF_COLLECTOR_MEASURE_H
#define ROOF_COLLECTOR_MEASURE_H

#include "collector/launches/gpus.h"
#include "collector/sources/source.h"

/* Under the lock: whether it may be worth stopping the GPU for this launch. */
bool measure_is_wanted(struct gpu *gpu, const struct launch *launch, struct cell *cell);

/* The rest is without the lock. */

/*
 * Closes the gate and waits for the GPU, unless that could hang or disturb the program. Then it
 * tells the group why. Only a call that succeeds is followed by gate_open().
 */
bool measure_stop_gpu(struct gpu *gpu, struct group *group);

/* How the launch runs. */
enum treatment {
    RUNS_FREELY,
    RUNS_ON_TRIAL, /* as it is, and is then replayed if its duration allows */
    RUNS_COUNTED,
    RUNS_SLOWED,
};

/* Around the launch, whose measurement has its first three fields set. */
enum treatment measure_begin(struct gpu *gpu, struct measurement *measurement);
/* Returns the sample of a launch that was counted, if there is one. The gate stays closed. */
struct sample *measure_end(struct gpu *gpu, struct measurement *measurement,
                           enum treatment treatment, bool launched);

/* On each GPU that allows it now: reads the open window, or gives the counters back. */
void measure_read_all(void);
void measure_release_all(void);
/* Does either where it is due. */
void measure_tend(void);

/* Whether some GPU may yet count a launch. Under the lock. */
bool measure_goes_on(void);

#endif
