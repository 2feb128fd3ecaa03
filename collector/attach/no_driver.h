#ifndef ROOF_COLLECTOR_NO_DRIVER_H
#define ROOF_COLLECTOR_NO_DRIVER_H

/* At the end of a process that the driver never called: says why, if it is a CUDA program. */
void no_driver_check(void);

#endif
