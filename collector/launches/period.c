#include "collector/launches/period.h"

#include <stdatomic.h>

#include "collector/base/clock.h"
#include "collector/base/settings.h"

static atomic_bool profiler_started;

bool period_includes_now(void)
{
    const struct roof_options *options = &settings.options;
    return (!options->profiler_api || profiler_started) && !period_is_over() &&
           (options->delay == 0 || clock_seconds() >= options->delay);
}

bool period_is_over(void)
{
    const struct roof_options *options = &settings.options;
    return options->duration > 0 && clock_seconds() >= options->delay + options->duration;
}

void period_set_profiler(bool started)
{
    profiler_started = started;
}
