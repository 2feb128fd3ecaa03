/* One launch of a kernel, whichever call made it. */
#ifndef ROOF_COLLECTOR_LAUNCH_H
#define ROOF_COLLECTOR_LAUNCH_H

#include "collector/base/libraries.h"
#include "collector/profile/grouping.h"

/* Where work is submitted. The default stream is CU_STREAM_LEGACY or CU_STREAM_PER_THREAD. */
struct queue {
    CUcontext context;
    CUstream stream;
};

struct launch {
    struct queue queue;
    CUfunction handle;  /* or a CUkernel */
    const char *symbol; /* NULL if the driver has to be asked */
    struct geometry geometry;
    void **parameters, **extra;
};

/* Arguments past MAX_ARGUMENT_BYTES are left out. Returns whether all of them are there. */
bool launch_arguments(const struct launch *launch, const struct function *function,
                      struct arguments *arguments);

#endif
