/* The GPUs that the program uses. All of this is under the collector's lock. */
#ifndef ROOF_COLLECTOR_DEVICE_H
#define ROOF_COLLECTOR_DEVICE_H

#include "collector/base/libraries.h"
#include "collector/profile/grouping.h"
#include "roofline/model/ceilings.h"

/* What the device was busy with. Times are CUPTI's timestamps. */
struct timeline {
    uint64_t began_ns, ended_ns;
    double busy_ns, summed_ns; /* of timed kernels: with overlaps taken once, and as they come */
    double copy_ns;
    /* The timed kernel that ends last. */
    uint64_t last_start, last_end;
    uint32_t last_stream;
    struct group *last_group;
};

struct clock_samples {
    unsigned count, throttled;
    double sum_mhz;
};

struct device {
    struct device *next;
    CUdevice ordinal;
    char name[128], uuid[48];
    struct roof_ceilings ceilings;
    bool ceilings_measured;
    double l2_size;
    bool reaches_pageable_memory;

    uint64_t launches, mark_at_last_sample;
    struct map functions_by_handle, functions_by_symbol;
    struct grouping grouping;
    struct timeline timeline;
    struct clock_samples clock;
    struct counting *counting; /* NULL in `time` mode */
};

/* Devices are added at the front, and live as long as the process. */
extern struct device *devices;

/* These add a device that is new. NULL on failure. */
struct device *device_of_ordinal(CUdevice ordinal);
struct device *device_of_context(CUcontext context);

void device_forget_context(CUcontext context);
bool device_any_context(void);

/* Waits for the work of every context. None of it may be waiting for a later launch. */
void device_wait_for_all(void);

/* Widens the run's span on this device to now, or to a time. */
void device_mark_now(struct device *device);
void device_mark(struct device *device, uint64_t timestamp);

#endif
