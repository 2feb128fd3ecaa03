#include "collector/program/autotuning.h"

#include <stdbool.h>

#include "collector/base/log.h"

/* One slowed timing is a benchmark's. An autotuner compares several. */
#define TIMINGS_OF_AUTOTUNER 2

static atomic_bool counted_since_timer;
static atomic_uint slowed_timings;

void autotuning_note_count(void)
{
    counted_since_timer = true;
}

void autotuning_note_timer(void)
{
    slowed_timings += atomic_exchange(&counted_since_timer, false);
}

void autotuning_warn(void)
{
    if (slowed_timings >= TIMINGS_OF_AUTOTUNER)
        log_message(
            "the program timed kernels while they were counted, which can mislead an autotuner. "
            "ROOF_DELAY, ROOF_NVTX or ROOF_PROFILER_API leaves the tuning out.");
}
