/* One launch of a kernel, whichever call or graph node made it. */
#ifndef ROOF_COLLECTOR_LAUNCH_H
#define ROOF_COLLECTOR_LAUNCH_H

#include "collector/base/libraries.h"
#include "collector/code/cubin.h"

#define MAX_ARGUMENT_BYTES 4096

/* Where work is submitted. The default stream is CU_STREAM_LEGACY or CU_STREAM_PER_THREAD. */
struct queue {
    CUcontext context;
    CUstream stream;
};

struct launch {
    CUcontext context;
    CUfunction handle;  /* or a CUkernel */
    const char *symbol; /* NULL in a graph */
    CUlaunchConfig config;
    void **parameters, **extra;
};

static inline struct queue launch_queue(const struct launch *launch)
{
    return (struct queue){launch->context, launch->config.hStream};
}

/* All but the arguments that can change a launch's work or its roof. */
struct geometry {
    uint32_t grid[3], block[3];
    uint32_t shared_bytes;
    uint32_t attributes; /* a hash of the clusters' size and of the L2 policy; 0 without them */
    uint32_t sm_count;   /* of a green context; 0 for the whole GPU */
};

struct geometry launch_geometry(const struct launch *launch);
/* For a launch that only its record has shown. */
uint32_t launch_hash_cluster(uint32_t x, uint32_t y, uint32_t z);
/* From here on a stream may have only some of the SMs. Safe from any thread. */
void launch_note_green_context(void);

/* A launch's arguments, laid out as the kernel gets them, with zeros in the gaps. */
struct arguments {
    size_t count;
    uint64_t words[MAX_ARGUMENT_BYTES / sizeof(uint64_t)];
};

/* Arguments past MAX_ARGUMENT_BYTES are left out. Returns whether all of them are there. */
bool launch_arguments(const struct launch *launch, const struct kernel_code *code,
                      struct arguments *arguments);

/* A copy that outlives the call, in one block for free(). NULL if its arguments are not known. */
struct launch *launch_copy(const struct launch *launch, const struct kernel_code *code);

bool launch_is_cooperative(const struct launch *launch);

/* Makes the launch on roof's own account. */
bool launch_submit(const struct launch *launch);

#endif
