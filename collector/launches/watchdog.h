/* Names a counted launch that does not end. It needs no lock. */
#ifndef ROOF_COLLECTOR_WATCHDOG_H
#define ROOF_COLLECTOR_WATCHDOG_H

#include "collector/program/kernel.h"

/* It is expected to take this long. */
void watchdog_arm(const struct kernel *kernel, double seconds);
void watchdog_disarm(void);

/* From the monitor alone. */
void watchdog_check(void);

#endif
