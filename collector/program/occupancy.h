/* How many of a kernel's blocks a multiprocessor holds at once. */
#ifndef ROOF_COLLECTOR_OCCUPANCY_H
#define ROOF_COLLECTOR_OCCUPANCY_H

#include "collector/program/device.h"

/* 0 if it can't be told. The cache is taken to leave shared memory all the room that it needs. */
int occupancy_blocks(const struct device *device, int threads, int registers, int shared_bytes);

#endif
