/* Names a counted launch that does not end. It needs no lock, since the stuck thread has that. */
#ifndef ROOF_COLLECTOR_WATCHDOG_H
#define ROOF_COLLECTOR_WATCHDOG_H

#include "collector/profile/group.h"

void watchdog_arm(const struct function *function);
void watchdog_disarm(void);

/* From the monitor alone. */
void watchdog_check(void);

#endif
