/* Stream captures in the process. While there is one, CUPTI's own calls would invalidate it. */
#ifndef ROOF_COLLECTOR_CAPTURES_H
#define ROOF_COLLECTOR_CAPTURES_H

#include "collector/program/launch.h"

void captures_add(int change);
bool captures_any(void);
bool captures_include(struct queue queue);

#endif
