#include "collector/program/clocks.h"

#include <dlfcn.h>

#include "collector/base/libraries.h"

enum {
    SM_CLOCK = 1,
    /* The power cap, the hardware slowdown, both thermal slowdowns and the power brake. */
    THROTTLING = 0x04 | 0x08 | 0x20 | 0x40 | 0x80,
};

static struct {
    int (*start)(void);
    int (*find)(const char *uuid, void **gpu);
    int (*clock)(void *gpu, int which, unsigned *mhz);
    int (*reasons)(void *gpu, unsigned long long *reasons);
} nvml;

static bool load(void)
{
    static const char *const names[] = {"nvmlInit_v2", "nvmlDeviceGetHandleByUUID",
                                        "nvmlDeviceGetClockInfo",
                                        "nvmlDeviceGetCurrentClocksThrottleReasons", NULL};
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    return library && !library_bind(library, names, &nvml) && nvml.start() == 0;
}

bool clocks_read(const char *uuid, unsigned *sm_mhz, bool *throttled)
{
    static bool tried, loaded;
    loaded = tried ? loaded : load();
    tried = true;
    void *gpu;
    unsigned long long reasons = 0;
    if (!loaded || nvml.find(uuid, &gpu) != 0 || nvml.clock(gpu, SM_CLOCK, sm_mhz) != 0)
        return false;
    nvml.reasons(gpu, &reasons);
    *throttled = reasons & THROTTLING;
    return true;
}
