/* Carries out what the policy decides for one launch. */
#ifndef ROOF_COLLECTOR_MEASURE_H
#define ROOF_COLLECTOR_MEASURE_H

#include "collector/launches/decide.h"

/* Under the lock: whether anything is to be done. The measurement has its first three fields set.
 */
bool measure_is_wanted(struct gpu *gpu, struct measurement *measurement);

/* The rest is without the lock. */

/* Closes the gate and waits for the GPU, or tells why that could hang or disturb the program. Only
 * a call that returns no reason is followed by gate_open(). */
enum reason measure_stop_gpu(struct gpu *gpu, const struct kernel *kernel);

/* How the launch runs. */
enum treatment {
    RUNS_FREELY,
    RUNS_ON_TRIAL, /* as it is, and is then repeated if its duration allows */
    RUNS_COUNTED,  /* or as a twin, or both */
    RUNS_UNRECORDED,
};

/* Around a launch for which something is wanted. Only one that does not run freely has an end. */
enum treatment measure_begin(struct gpu *gpu, struct measurement *measurement);
/* Returns the sample of the counters, if there is one. A gate that was closed stays so. */
struct sample *measure_end(struct gpu *gpu, struct measurement *measurement,
                           enum treatment treatment, bool launched);

#endif
