/* Starting the driver, and what it tells about each GPU. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/sim/driver/driver.h"
#include "tests/sim/model/chips.h"

static void inject(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*initialize)(void) = library ? dlsym(library, "InitializeInjection") : NULL;
    if (initialize && initialize())
        clock_await_thread();
}

CUresult cuInit(unsigned Flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (Flags)
        return CUDA_ERROR_INVALID_VALUE;
    pthread_once(&once, inject);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = gpu_count();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return gpu_chip(ordinal) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    if (!gpu_chip(dev))
        return CUDA_ERROR_INVALID_DEVICE;
    snprintf(name, (size_t)len, "%s", gpu_chip(dev)->product);
    return CUDA_SUCCESS;
}

/* The first 15 bytes are the letters of SIM_MACHINE, and the last is the GPU's slot. */
CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice dev)
{
    const char *machine = getenv("SIM_MACHINE");
    *uuid = (CUuuid){{0}};
    snprintf(uuid->bytes, sizeof uuid->bytes, "%s", machine ? machine : "");
    uuid->bytes[sizeof uuid->bytes - 1] = (char)gpu_slot(dev);
    return CUDA_SUCCESS;
}

/* Round figures: 4,000 GB/s, and for the H100 38,400 GFLOP/s in fp32. */
CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    const struct chip *chip = gpu_chip(dev);
    if (!chip)
        return CUDA_ERROR_INVALID_DEVICE;
    const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = chip->major,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = chip->minor,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 100,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR] = 32,
        [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR] = 64 << 10,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = 228 << 10,
        [CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK] = 1 << 10,
        [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = SM_CLOCK_MHZ * 1000,
        [CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = 4000 * 1000,
        [CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] = 4000,
        [CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 50 << 20,
        [CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS] = (int)knob_number("SIM_PAGEABLE", 0),
    };
    *pi = attrib < CU_DEVICE_ATTRIBUTE_MAX ? values[attrib] : 0;
    return CUDA_SUCCESS;
}
