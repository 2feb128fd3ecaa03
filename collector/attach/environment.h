#ifndef ROOF_COLLECTOR_ENVIRONMENT_H
#define ROOF_COLLECTOR_ENVIRONMENT_H

#include <stdbool.h>

/* Whether this library was preloaded, linked or named to the driver. If not, Python or NVTX has
 * opened it, and it collects only in the blocks that the program asks for. */
bool environment_asks_for_run(void);

/* The library that the driver is told to load instead of this one, or NULL. */
const char *environment_other_tool(void);

/* Makes the driver, NVTX and child processes find this library, whatever their folder. */
void environment_announce(void);
/* This alone starts no collection, here or in a child. */
void environment_announce_to_nvtx(void);

#endif
