/* Whether twins are used on a GPU at all. Under the collector's lock. */
#ifndef ROOF_COLLECTOR_TWIN_USE_H
#define ROOF_COLLECTOR_TWIN_USE_H

#include "collector/sources/counters.h"

/* Whether the options, the chip and the state of its counters call for twins, and they may work. */
bool twin_use_is_wanted(const struct counters *counters);

/* The first time, on a chip on which twins have never run, it waits for a check in a child process.
 */
bool twin_use_is_proven(const struct counters *counters);

#endif
