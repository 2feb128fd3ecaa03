/* Twins run on chips other than Hopper only after `roof selftest --source software` has passed. */
#ifndef ROOF_MODEL_TWIN_CHECK_H
#define ROOF_MODEL_TWIN_CHECK_H

#include <stdbool.h>
#include <stddef.h>

#include "roofline/model/twin_verdict.h"

/* Room for any message of roof_twins_allowed(). */
#define ROOF_TWIN_WHY_BYTES 512

struct roof_twin_gpu {
    int major, minor, driver_version; /* the last as cuDriverGetVersion gives it */
    const char *uuid;                 /* as in the CSV: "GPU-..." */
    const char *cupti; /* this process's CUPTI, which the check may not find alone; or NULL */
};

/*
 * Whether twins may run on this GPU. If that is unknown and `may_check`, it runs the check in a
 * child process and waits for it. Otherwise it returns false and says why, and what to do, in
 * `why`.
 *
 * Any thread may call it. A process runs the check once for a kind of GPU, for about a minute at
 * most. Without `may_check` it never waits.
 */
bool roof_twins_allowed(const struct roof_twin_gpu *gpu, bool may_check, char *why, size_t size);

/* What is known without running a check. */
struct roof_twin_verdict roof_twins_known(const struct roof_twin_gpu *gpu);

#endif
