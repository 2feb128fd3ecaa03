#ifndef ROOF_COLLECTOR_ENVIRONMENT_H
#define ROOF_COLLECTOR_ENVIRONMENT_H

/* Makes the driver, NVTX and child processes find this library, whatever their folder. */
void environment_announce(void);

#endif
