/* The period of the run that is collected: ROOF_DELAY, ROOF_DURATION and ROOF_PROFILER_API. */
#ifndef ROOF_COLLECTOR_PERIOD_H
#define ROOF_COLLECTOR_PERIOD_H

#include <stdbool.h>

/* Safe from any thread. */
bool period_includes_now(void);
/* Whether it has begun or soon will, as far as the monitor can know that beforehand. */
bool period_is_near(void);
/* How long the run has lasted, or in standby the capture. */
double period_seconds(void);
/* A capture is asked for a moment before it begins. */
void period_set_capture(bool asked_for, bool captured);
bool period_is_over(void);
void period_set_profiler(bool started);

#endif
