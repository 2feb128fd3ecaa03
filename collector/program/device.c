#include "collector/program/device.h"

#include <stdio.h>
#include <stdlib.h>

#include "collector/program/addresses.h"
#include "roofline/model/peaks_store.h"

struct device *devices;

static struct context {
    struct context *next;
    CUcontext handle;
    struct device *device;
} * contexts;

static int attribute(const struct device *device, CUdevice_attribute which)
{
    int value = 0;
    driver.cuDeviceGetAttribute(&value, which, device->ordinal);
    return value;
}

static void read_uuid(struct device *device)
{
    CUuuid uuid;
    if (driver.cuDeviceGetUuid_v2(&uuid, device->ordinal) != CUDA_SUCCESS)
        return;
    char *end = device->uuid + sprintf(device->uuid, "GPU");
    for (int i = 0; i < 16; i++) {
        bool dash = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        end += sprintf(end, "%s%02x", dash ? "-" : "", (unsigned char)uuid.bytes[i]);
    }
}

static void find_ceilings(struct device *device)
{
    device->ceilings = roof_ceilings_theoretical(&(struct roof_gpu_spec){
        .name = device->name,
        .major = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
        .minor = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
        .sm_count = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .sm_clock_mhz = attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1e3,
        .memory_clock_mhz = attribute(device, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1e3,
        .memory_bus_bits = attribute(device, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH),
    });
    device->ceilings_measured = roof_peaks_load(device->uuid, &device->ceilings);
}

struct device *device_of_ordinal(CUdevice ordinal)
{
    struct device *device = devices;
    while (device && device->ordinal != ordinal)
        device = device->next;
    if (device)
        return device;
    device = calloc(1, sizeof *device);
    if (!device ||
        driver.cuDeviceGetName(device->name, sizeof device->name, ordinal) != CUDA_SUCCESS) {
        free(device);
        return NULL;
    }
    device->ordinal = ordinal;
    device->grouping.is_address = address_is_mapped;
    device->grouping.is_in_heap = address_is_in_heap;
    device->l2_size = attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    device->reaches_pageable_memory = attribute(device, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
    read_uuid(device);
    find_ceilings(device);
    device->next = devices;
    devices = device;
    return device;
}

static struct context **link_to(CUcontext handle)
{
    struct context **link = &contexts;
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

struct device *device_of_context(CUcontext context)
{
    struct context **link = link_to(context);
    if (*link)
        return (*link)->device;
    uint32_t ordinal;
    if (!context || !CALL(cupti, cuptiGetDeviceId, context, &ordinal))
        return NULL;
    struct device *device = device_of_ordinal((CUdevice)ordinal);
    *link = device ? malloc(sizeof **link) : NULL;
    if (*link)
        **link = (struct context){NULL, context, device};
    return device;
}

void device_forget_context(CUcontext context)
{
    struct context **link = link_to(context), *found = *link;
    if (found)
        *link = found->next;
    free(found);
}

void device_wait_for_all(void)
{
    for (const struct context *context = contexts; context; context = context->next) {
        if (driver.cuCtxPushCurrent_v2(context->handle) == CUDA_SUCCESS) {
            driver.cuCtxSynchronize();
            driver.cuCtxPopCurrent_v2(&(CUcontext){0});
        }
    }
}

void device_mark(struct device *device, uint64_t timestamp)
{
    struct timeline *timeline = &device->timeline;
    if (!timeline->began_ns || timestamp < timeline->began_ns)
        timeline->began_ns = timestamp;
    if (timestamp > timeline->ended_ns)
        timeline->ended_ns = timestamp;
}

void device_mark_now(struct device *device)
{
    uint64_t now;
    if (cupti.cuptiGetTimestamp(&now) == CUPTI_SUCCESS)
        device_mark(device, now);
}

bool device_any_context(void)
{
    return contexts != NULL;
}
