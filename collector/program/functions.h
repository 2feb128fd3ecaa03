/* What is known about the kernel behind a launch's handle. */
#ifndef ROOF_COLLECTOR_FUNCTIONS_H
#define ROOF_COLLECTOR_FUNCTIONS_H

#include "collector/program/device.h"
#include "collector/program/launch.h"

/* Under the collector's lock, which it lets go while the driver loads a new kernel. NULL on
 * failure. */
struct function *functions_find(struct device *device, const struct launch *launch);

/* For a kernel that only its activity record has shown. */
struct function *functions_by_symbol(struct device *device, const char *symbol);

/* A handle may now stand for another kernel. Safe from any thread. */
void functions_note_unload(void);

#endif
