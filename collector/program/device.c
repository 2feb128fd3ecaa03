#include "collector/program/device.h"

#include <stdio.h>

#include "roofline/model/peaks_store.h"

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
        .major = device->major,
        .minor = device->minor,
        .sm_count = device->sm_count,
        .sm_clock_mhz = device->highest_clock_mhz,
        .memory_clock_mhz = attribute(device, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / 1e3,
        .memory_bus_bits = attribute(device, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH),
    });
    device->ceilings_measured = roof_peaks_load(device->uuid, &device->ceilings);
}

bool device_describe(struct device *device, CUdevice ordinal)
{
    device->ordinal = ordinal;
    if (driver.cuDeviceGetName(device->name, sizeof device->name, ordinal) != CUDA_SUCCESS)
        return false;
    device->major = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    device->minor = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    device->sm_count = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    device->sm = (struct sm_limits){
        attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
        attribute(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
        attribute(device, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
        attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
        attribute(device, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK),
    };
    device->highest_clock_mhz = attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1e3;
    device->l2_size = attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    device->reaches_pageable_memory = attribute(device, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
    read_uuid(device);
    find_ceilings(device);
    return true;
}
