/* A GPU's clock and throttling, from NVML. One thread at a time may ask. */
#ifndef ROOF_COLLECTOR_CLOCKS_H
#define ROOF_COLLECTOR_CLOCKS_H

#include <stdbool.h>

/* False without NVML. The first call takes tens of milliseconds. */
bool clocks_read(const char *uuid, unsigned *sm_mhz, bool *throttled);

#endif
