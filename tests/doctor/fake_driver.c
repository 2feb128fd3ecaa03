/*
 * libcuda and NVML for the probe. It also plays the collector: a synchronise writes the status
 * lines and the CSV that FAKE_COUNT asks for, on every GPU or only on FAKE_BAD_GPU. FAKE_CRASH and
 * FAKE_HANG name the function that does so. Twins count unless FAKE_NO_TWINS is set.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "roofline/model/status.h"
#include "tests/doctor/fake.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters): the prototypes are NVIDIA's. */

static int current_gpu, launches;

static int is(const char *variable, const char *value)
{
    const char *actual = getenv(variable);
    return actual && strcmp(actual, value) == 0;
}

static int enter(const char *function)
{
    if (is("FAKE_CRASH", function))
        abort();
    while (is("FAKE_HANG", function))
        pause();
    return is("FAKE_FAIL", function) ? setting("FAKE_RESULT", 1) : 0;
}

/* Defines a function that stores `value` through the parameter `answer`. */
#define ANSWER(name, value, ...)                                                                   \
    FAKE(name, __VA_ARGS__)                                                                        \
    {                                                                                              \
        int result = enter(#name);                                                                 \
        if (!result)                                                                               \
            *answer = (value);                                                                     \
        return result;                                                                             \
    }

ANSWER(cuDriverGetVersion, setting("FAKE_DRIVER_VERSION", 12040), int *answer)
ANSWER(cuDeviceGetCount, setting("FAKE_GPUS", 1), int *answer)
ANSWER(cuDeviceGet, ordinal, int *answer, int ordinal)
ANSWER(cuDeviceTotalMem_v2, (size_t)80 << 30, size_t *answer, int device)
ANSWER(cuDeviceGetAttribute,
       what == 75 ? setting("FAKE_MAJOR", 9) : what == 133 && setting("FAKE_MPS", 0), int *answer,
       int what, int device)
ANSWER(cuDevicePrimaryCtxRetain, (current_gpu = device, &current_gpu), void **answer, int device)
ANSWER(cuModuleLoadData, (void *)image, void **answer, const void *image)
ANSWER(cuModuleGetFunction, strstr(module, name), void **answer, void *module, const char *name)
ANSWER(cuMemAlloc_v2, 4096, unsigned long long *answer, size_t bytes)
ANSWER(nvmlDeviceGetHandleByPciBusId_v2, &current_gpu, const char *id, void **answer)
ANSWER(nvmlDeviceGetPersistenceMode, 0, void *device, unsigned *answer)
ANSWER(nvmlDeviceGetEccMode, 1, void *device, unsigned *answer, unsigned *pending)
ANSWER(nvmlDeviceGetMigMode, setting("FAKE_MIG", 0), void *device, unsigned *answer, unsigned *next)
ANSWER(nvmlDeviceGetClockInfo, clock == 1 ? 345 : 2600, void *device, int clock, unsigned *answer)
ANSWER(nvmlDeviceGetMaxClockInfo, clock == 1 ? 1980 : 2619, void *device, int clock,
       unsigned *answer)
ANSWER(nvmlDeviceGetEnforcedPowerLimit, 700000, void *device, unsigned *answer)

FAKE(cuInit, unsigned flags)
{
    return enter("cuInit");
}

FAKE(nvmlInit_v2, void)
{
    return enter("nvmlInit_v2");
}

FAKE(cuDeviceGetName, char *name, int size, int device)
{
    return snprintf(name, (size_t)size, "Fake GPU %d", device) < 0;
}

FAKE(cuDeviceGetPCIBusId, char *id, int size, int device)
{
    return snprintf(id, (size_t)size, "0000:%02x:00.0", device + 1) < 0;
}

FAKE(cuCtxSetCurrent, void *context)
{
    return context == NULL;
}

FAKE(cuLaunchKernel, void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
     unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream,
     void **arguments, void **extra)
{
    launches += function && *(unsigned long long *)arguments[0] == 4096;
    return enter("cuLaunchKernel");
}

static int write_csv(const char *flops)
{
    const char *path = getenv("ROOF_OUTPUT");
    FILE *csv = path ? fopen(path, "w") : NULL;
    if (!csv)
        return 1;
    fprintf(csv, "kernel,time_ns,flops,dram_bytes\nroof_probe,2000,%s,32768\n", flops);
    return fclose(csv);
}

FAKE(cuCtxSynchronize, void)
{
    const char *collector = getenv("CUDA_INJECTION64_PATH");
    if (!collector || access(collector, R_OK) != 0 || is("FAKE_COUNT", "not-injected"))
        return 0;
    roof_status_send(ROOF_EVENT_STARTED, "%s", "");
    if (is("ROOF_SOURCE", "software") && !getenv("ROOF_REQUIRE_COUNTERS"))
        return write_csv(getenv("FAKE_NO_TWINS") ? "" : "65536");
    if (launches != 1 || !is("ROOF_MODE", "replay") || !is("ROOF_REQUIRE_COUNTERS", "1") ||
        getenv("ROOF_KERNELS") || getenv("ROOF_DELAY"))
        return 0;
    if (!getenv("FAKE_COUNT") || setting("FAKE_BAD_GPU", current_gpu) != current_gpu)
        return write_csv("65536");
    if (is("FAKE_COUNT", "zero") || is("FAKE_COUNT", "empty"))
        return write_csv(is("FAKE_COUNT", "zero") ? "0" : "");
    roof_status_send(ROOF_EVENT_REFUSED, "%d cuptiRangeProfilerEnable", setting("FAKE_COUNT", 0));
    _exit(ROOF_EXIT_UNAVAILABLE);
}

/* NOLINTEND(misc-unused-parameters) */
