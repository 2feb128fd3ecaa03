#ifndef ROOF_COLLECTOR_CALL_NAMES_H
#define ROOF_COLLECTOR_CALL_NAMES_H

#include "collector/origins/origin.h"

/*
 * The origin with the user's function and line in place of its calls. `kernel` is the symbol of
 * what they launched. The first call for each of the program's files reads it, which is slow.
 */
const struct launch_origin *call_names_fill(const struct launch_origin *origin, const char *kernel);

#endif
