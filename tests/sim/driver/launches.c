/* Every call that launches a kernel outside a graph. */
#include <string.h>

#include "tests/sim/driver/driver.h"

#define MAX_BLOCK 1024

struct launch launch_of(CUfunction handle, struct geometry geometry, void **parameters,
                        void **extra)
{
    struct launch launch = {.function = handle,
                            .kernel = function_load(handle),
                            .geometry = geometry,
                            .result = handle->result};
    uint64_t words[sizeof launch.arguments / sizeof(uint64_t)] = {0, (uint64_t)geometry.grid[0] *
                                                                         geometry.block[0]};
    for (size_t i = 0; parameters && i < launch.kernel->parameter_count; i++)
        memcpy(&words[i], parameters[i], sizeof *words);
    for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            memcpy(words, extra[1], sizeof words);
    }
    memcpy(&launch.arguments, words, sizeof words);
    return launch;
}

static CUresult enqueue(struct launch launch, CUstream handle, CUstream otherwise,
                        const struct call *call, CUgraphNode *captured)
{
    LOCKED;
    CUstream stream = stream_resolve(handle, otherwise);
    if (current_context()->fault)
        return current_context()->fault;
    if (launch.geometry.block[0] > MAX_BLOCK ||
        (int)launch.geometry.shared_bytes > launch.function->function->most_shared_bytes)
        return CUDA_ERROR_INVALID_VALUE;
    static int launches, failing = -1;
    failing = failing < 0 ? (int)knob_number("SIM_FAILING_LAUNCH", 0) : failing;
    if (++launches == failing)
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    if (stream->capture)
        *captured = graph_append(stream->capture, &launch);
    else
        kernel_submit(&launch, stream, call->data.correlationId);
    return CUDA_SUCCESS;
}

static CUresult submit(struct launch launch, CUstream handle, CUstream otherwise,
                       const struct call *call)
{
    CUgraphNode captured = NULL;
    CUresult result = enqueue(launch, handle, otherwise, call, &captured);
    if (captured)
        announce(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, current_context(),
                 &(CUpti_GraphData){.node = captured});
    return result;
}

#define SHAPE_PARAMETERS                                                                           \
    unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ, unsigned blockDimX,                   \
        unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes
#define SHAPE gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes

static struct geometry geometry_of(SHAPE_PARAMETERS)
{
    return (struct geometry){
        {gridDimX, gridDimY, gridDimZ}, {blockDimX, blockDimY, blockDimZ}, sharedMemBytes, 0};
}

/* A kernel's work grows with the size of its clusters. */
static unsigned cluster_of(const CUlaunchConfig *config)
{
    for (unsigned i = 0; i < config->numAttrs; i++) {
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            return config->attrs[i].value.clusterDim.x;
    }
    return 0;
}

/* The driver reads the function after the callback. */
#define HEEDED (parameters.f == f || knob_is("SIM_PARAMETERS", "copied") ? f : parameters.f)

/* Each of these calls has a variant whose default stream is the thread's own. */
#define DEFINE_LAUNCH_CALLS(suffix, default_stream)                                                \
    CUresult cuLaunchKernel##suffix(CUfunction f, SHAPE_PARAMETERS, CUstream hStream,              \
                                    void **kernelParams, void **extra)                             \
    {                                                                                              \
        ENTER_LAUNCH(cuLaunchKernel##suffix, function_symbol(f), f, SHAPE, hStream, kernelParams,  \
                     extra);                                                                       \
        return LEAVE(submit(launch_of(HEEDED, geometry_of(SHAPE), kernelParams, extra), hStream,   \
                            default_stream, &call));                                               \
    }                                                                                              \
                                                                                                   \
    CUresult cuLaunchCooperativeKernel##suffix(CUfunction f, SHAPE_PARAMETERS, CUstream hStream,   \
                                               void **kernelParams)                                \
    {                                                                                              \
        ENTER_LAUNCH(cuLaunchCooperativeKernel##suffix, function_symbol(f), f, SHAPE, hStream,     \
                     kernelParams);                                                                \
        return LEAVE(submit(launch_of(HEEDED, geometry_of(SHAPE), kernelParams, NULL), hStream,    \
                            default_stream, &call));                                               \
    }                                                                                              \
                                                                                                   \
    CUresult cuLaunchKernelEx##suffix(const CUlaunchConfig *config, CUfunction f,                  \
                                      void **kernelParams, void **extra)                           \
    {                                                                                              \
        ENTER_LAUNCH(cuLaunchKernelEx##suffix, function_symbol(f), config, f, kernelParams,        \
                     extra);                                                                       \
        struct geometry geometry = {{config->gridDimX, config->gridDimY, config->gridDimZ},        \
                                    {config->blockDimX, config->blockDimY, config->blockDimZ},     \
                                    config->sharedMemBytes,                                        \
                                    cluster_of(config)};                                           \
        return LEAVE(submit(launch_of(HEEDED, geometry, kernelParams, extra), config->hStream,     \
                            default_stream, &call));                                               \
    }

DEFINE_LAUNCH_CALLS(, CU_STREAM_LEGACY)
DEFINE_LAUNCH_CALLS(_ptsz, CU_STREAM_PER_THREAD)

/* Only on the current device. */
CUresult cuLaunchCooperativeKernelMultiDevice(CUDA_LAUNCH_PARAMS *launchParamsList,
                                              unsigned numDevices, unsigned flags)
{
    ENTER(cuLaunchCooperativeKernelMultiDevice, launchParamsList, numDevices, flags);
    const CUDA_LAUNCH_PARAMS *one = launchParamsList;
    struct geometry geometry = {{one->gridDimX, one->gridDimY, one->gridDimZ},
                                {one->blockDimX, one->blockDimY, one->blockDimZ},
                                one->sharedMemBytes,
                                0};
    return LEAVE(submit(launch_of(one->function, geometry, one->kernelParams, NULL), one->hStream,
                        CU_STREAM_LEGACY, &call));
}

CUresult cuFuncSetBlockShape(CUfunction hfunc, int x, int y, int z)
{
    hfunc->old_geometry = geometry_of(1, 1, 1, (unsigned)x, (unsigned)y, (unsigned)z, 0);
    return CUDA_SUCCESS;
}

CUresult cuParamSetv(CUfunction hfunc, int offset, void *ptr, unsigned numbytes)
{
    memcpy((char *)&hfunc->old_arguments + offset, ptr, numbytes);
    return CUDA_SUCCESS;
}

static CUresult submit_old(CUfunction function, int width, int height, CUstream stream,
                           const struct call *call)
{
    struct launch launch = launch_of(function, function->old_geometry, NULL, NULL);
    launch.geometry.grid[0] = (unsigned)width;
    launch.geometry.grid[1] = (unsigned)height;
    launch.arguments = function->old_arguments;
    return submit(launch, stream, CU_STREAM_LEGACY, call);
}

CUresult cuLaunch(CUfunction f)
{
    ENTER_LAUNCH(cuLaunch, function_symbol(f), f);
    return LEAVE(submit_old(f, 1, 1, NULL, &call));
}

CUresult cuLaunchGrid(CUfunction f, int grid_width, int grid_height)
{
    ENTER_LAUNCH(cuLaunchGrid, function_symbol(f), f, grid_width, grid_height);
    return LEAVE(submit_old(f, grid_width, grid_height, NULL, &call));
}

CUresult cuLaunchGridAsync(CUfunction f, int grid_width, int grid_height, CUstream hStream)
{
    ENTER_LAUNCH(cuLaunchGridAsync, function_symbol(f), f, grid_width, grid_height, hStream);
    return LEAVE(submit_old(f, grid_width, grid_height, hStream, &call));
}
