/* Tells the policy how things stand for one launch. Under the collector's lock. */
#ifndef ROOF_COLLECTOR_DECIDE_H
#define ROOF_COLLECTOR_DECIDE_H

#include "collector/launches/gpus.h"
#include "collector/sources/source.h"

/* It keeps the outcome in the group's demand. */
struct decision decide(struct gpu *gpu, struct measurement *measurement);

/* Whether counters or twins may yet count a launch: on this GPU, and on any. */
bool gpu_may_count(const struct gpu *gpu);
bool any_gpu_may_count(void);

#endif
