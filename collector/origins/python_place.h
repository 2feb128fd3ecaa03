#ifndef ROOF_COLLECTOR_PYTHON_PLACE_H
#define ROOF_COLLECTOR_PYTHON_PLACE_H

#include "collector/origins/origin.h"

/* The line, module and phase that this thread's Python frames show. False if it has no frames. */
bool python_place(struct launch_origin *place);

#endif
