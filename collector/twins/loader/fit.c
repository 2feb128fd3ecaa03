#include "collector/twins/loader/fit.h"

static bool ask_both(const struct pair *pair, CUfunction_attribute attribute, int *original,
                     int *twin, struct why *why)
{
    return DRIVER(why, cuFuncGetAttribute, original, attribute, pair->original) &&
           DRIVER(why, cuFuncGetAttribute, twin, attribute, pair->twin);
}

bool pair_is_alike(const struct pair *pair, struct why *why)
{
    static const CUfunction_attribute needs[] = {
        CU_FUNC_ATTRIBUTE_NUM_REGS,
        CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_BINARY_VERSION,
    };
    for (size_t i = pair->has_more_registers; i < sizeof needs / sizeof *needs; i++) {
        int original, twin;
        if (!ask_both(pair, needs[i], &original, &twin, why))
            return false;
        if (original != twin)
            return REFUSE(why, "its attribute %d is %d, and its twin's %d", needs[i], original,
                          twin);
    }
    return true;
}

static bool carry_over(const struct pair *pair, struct why *why)
{
    /* A cluster can be large only once that is allowed. */
    static const CUfunction_attribute settings[] = {
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
        CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
    };
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        int original, twin;
        /* A GPU without clusters may not have that setting. */
        if (twin_driver.cuFuncGetAttribute(&original, settings[i], pair->original) != CUDA_SUCCESS)
            continue;
        if (!DRIVER(why, cuFuncGetAttribute, &twin, settings[i], pair->twin) ||
            (twin != original &&
             !DRIVER(why, cuFuncSetAttribute, pair->twin, settings[i], original)))
            return false;
    }
    return true;
}

/* Blocks that all run at once may wait for each other, also without a cooperative launch. */
static bool keeps_blocks_together(const struct pair *pair, const struct twin_launch *launch,
                                  struct why *why)
{
    int original, twin, sm_count;
    CUdevice device;
    if (!DRIVER(why, cuOccupancyMaxActiveBlocksPerMultiprocessor, &original, pair->original,
                (int)launch->threads, launch->shared_bytes) ||
        !DRIVER(why, cuOccupancyMaxActiveBlocksPerMultiprocessor, &twin, pair->twin,
                (int)launch->threads, launch->shared_bytes) ||
        !DRIVER(why, cuCtxGetDevice, &device) ||
        !DRIVER(why, cuDeviceGetAttribute, &sm_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                device))
        return false;
    bool is_parted = launch->blocks <= (uint64_t)original * sm_count &&
                     launch->blocks > (uint64_t)twin * sm_count;
    return twin >= original || !(launch->is_cooperative || is_parted) ||
           REFUSE(why, "fewer of its twin's blocks could run at once");
}

bool pair_fits(const struct pair *pair, const struct twin_launch *launch, struct why *why)
{
    int threads, shared_bytes;
    if (!carry_over(pair, why) ||
        !DRIVER(why, cuFuncGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                pair->twin) ||
        !DRIVER(why, cuFuncGetAttribute, &shared_bytes,
                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, pair->twin))
        return false;
    if (launch->threads > (unsigned)threads || launch->shared_bytes > (unsigned)shared_bytes)
        return REFUSE(why, "its twin has no room for this launch's blocks");
    return !pair->has_more_registers || keeps_blocks_together(pair, launch, why);
}
