/* The program's calls that are under way, and that a count must not run into. */
#ifndef ROOF_COLLECTOR_CALLS_H
#define ROOF_COLLECTOR_CALLS_H

#include <stdbool.h>

#include "collector/program/launch.h"

/* Around each call that submits work without holding the lock. It enters under the lock. */
void calls_enter(void);
void calls_leave(void);

/* Whether no such call is under way, now or after a short wait. Under the lock. */
bool calls_drain(void);

/* Stream captures in the process. While there is one, CUPTI's own calls would invalidate it. */
void captures_add(int change);
bool captures_any(void);
bool captures_include(struct queue queue);

#endif
