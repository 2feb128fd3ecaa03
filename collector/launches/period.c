#include "collector/launches/period.h"

#include <stdatomic.h>

#include "collector/base/clock.h"
#include "collector/base/settings.h"

#define WAKING_SECONDS 1.0

static atomic_bool profiler_started, is_asked_for, is_captured;
static _Atomic double capture_began;

bool period_includes_now(void)
{
    const struct roof_options *options = &settings.options;
    return (!options->profiler_api || profiler_started) && (!options->standby || is_captured) &&
           !period_is_over() && (options->delay == 0 || clock_seconds() >= options->delay);
}

bool period_is_near(void)
{
    const struct roof_options *options = &settings.options;
    return options->standby ? is_asked_for : clock_seconds() >= options->delay - WAKING_SECONDS;
}

double period_seconds(void)
{
    return clock_seconds() - capture_began;
}

void period_set_capture(bool asked_for, bool captured)
{
    if (captured && !is_captured)
        capture_began = clock_seconds();
    is_asked_for = asked_for;
    is_captured = captured;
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
