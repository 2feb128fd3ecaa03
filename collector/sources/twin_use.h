/* Whether twins are used on a GPU at all. Under the collector's lock. */
#ifndef ROOF_COLLECTOR_TWIN_USE_H
#define ROOF_COLLECTOR_TWIN_USE_H

#include "collector/sources/counters.h"

/* Whether the options, the chip and the state of its counters call for twins, and they may work. */
bool twin_use_is_wanted(const struct counters *counters);

/* With the GPU stopped. The first time, it checks that twins work on this GPU and this driver. */
bool twin_use_is_proven(const struct counters *counters, struct queue queue);

/* For the entry of a launch that roof makes itself. */
void twin_use_enter_own_launch(CUfunction *function);

#endif
