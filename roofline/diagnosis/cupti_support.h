/* Asks CUPTI whether it can profile a GPU as that is set up. */
#ifndef ROOF_DIAGNOSIS_CUPTI_SUPPORT_H
#define ROOF_DIAGNOSIS_CUPTI_SUPPORT_H

#include <stddef.h>

#define ROOF_CUPTI_SUPPORTED "yes"

/* CUpti_Profiler_DeviceSupported_Params as of CUPTI 12.2, whatever headers the build has. */
struct roof_cupti_support {
    size_t size;
    void *private_data;
    int device;
    int overall;
    int parts[6]; /* architecture, SLI, vGPU, confidential compute, CMP, WSL */
    int api;      /* 0 is range profiling */
};

/*
 * Returns ROOF_CUPTI_SUPPORTED, the id of the cause that rules counters out, or NULL if CUPTI does
 * not say. `ask` is cuptiProfilerDeviceSupported or NULL. The profiler must be initialised.
 */
const char *roof_cupti_support(int (*ask)(struct roof_cupti_support *), int device);

#endif
