/* What the driver says about a GPU. */
#ifndef ROOF_COLLECTOR_DEVICE_H
#define ROOF_COLLECTOR_DEVICE_H

#include "collector/base/libraries.h"
#include "roofline/model/ceilings.h"

struct device {
    CUdevice ordinal;
    char name[128], uuid[48];
    struct roof_ceilings ceilings;
    bool ceilings_measured;
    int major, minor, sm_count;
    struct sm_limits {
        int threads, blocks, registers, shared_bytes;
        int shared_bytes_kept; /* by the system, for each block */
    } sm;
    double l2_size, highest_clock_mhz;
    bool reaches_pageable_memory;
};

bool device_describe(struct device *device, CUdevice ordinal);

#endif
