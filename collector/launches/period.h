/* The period of the run that is collected: ROOF_DELAY, ROOF_DURATION and ROOF_PROFILER_API. */
#ifndef ROOF_COLLECTOR_PERIOD_H
#define ROOF_COLLECTOR_PERIOD_H

#include <stdbool.h>

/* Safe from any thread. */
bool period_includes_now(void);
bool period_is_over(void);
void period_set_profiler(bool started);

#endif
