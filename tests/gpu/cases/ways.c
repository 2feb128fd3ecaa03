/* Every way to launch a kernel. Each has its own amount of work, so none can borrow counts. */
#define CUDA_ENABLE_DEPRECATED
#include <cuda.h>
#include <nvtx3/nvToolsExt.h>
#include <stddef.h>

#include "tests/gpu/cases/cases.h"
#include "tests/gpu/cases/driver.h"
#include "tests/gpu/cases/job.h"

/* Few enough for a cooperative launch on any GPU. */
#define FEW_BLOCKS 16
#define COUNT (FEW_BLOCKS * THREADS)
#define SHAPE FEW_BLOCKS, 1, 1, THREADS, 1, 1
#define ARGUMENTS(job) ((void *[]){&(job)->values, &(job)->count, &(job)->rounds})

/* What nvcc's --default-stream per-thread calls. */
extern __typeof__(cudaLaunchKernel) cudaLaunchKernel_ptsz;
/* The version that every driver has. */
CUresult create_context(CUcontext *context, unsigned flags, CUdevice device);

static const dim3 grid = {FEW_BLOCKS, 1, 1}, block = {THREADS, 1, 1};

static void runtime(struct job *job)
{
    ROOF_CHECK(cudaLaunchKernel(job->kernel, grid, block, ARGUMENTS(job), 0, NULL));
}

static void runtime_ex(struct job *job)
{
    cudaLaunchConfig_t config = {.gridDim = grid, .blockDim = block};
    ROOF_CHECK(cudaLaunchKernelExC(&config, job->kernel, ARGUMENTS(job)));
}

static void runtime_cooperative(struct job *job)
{
    ROOF_CHECK(cudaLaunchCooperativeKernel(job->kernel, grid, block, ARGUMENTS(job), 0, NULL));
}

static void runtime_per_thread(struct job *job)
{
    ROOF_CHECK(cudaLaunchKernel_ptsz(job->kernel, grid, block, ARGUMENTS(job), 0, NULL));
}

static void driver(struct job *job)
{
    DRIVER(cuLaunchKernel, (CUfunction)job->kernel, SHAPE, 0, NULL, ARGUMENTS(job), NULL);
}

static void driver_per_thread(struct job *job)
{
    DRIVER_AS("cuLaunchKernel_ptsz", cuLaunchKernel, (CUfunction)job->kernel, SHAPE, 0, NULL,
              ARGUMENTS(job), NULL);
}

static void driver_ex(struct job *job)
{
    CUlaunchConfig config = {SHAPE, 0, NULL, NULL, 0};
    DRIVER(cuLaunchKernelEx, &config, (CUfunction)job->kernel, ARGUMENTS(job), NULL);
}

static void driver_cooperative(struct job *job)
{
    DRIVER(cuLaunchCooperativeKernel, (CUfunction)job->kernel, SHAPE, 0, NULL, ARGUMENTS(job));
}

struct packed {
    float *values;
    int count, rounds;
};

static void driver_extra(struct job *job)
{
    struct packed packed = {job->values, job->count, job->rounds};
    size_t size = sizeof packed;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    DRIVER(cuLaunchKernel, (CUfunction)job->kernel, SHAPE, 0, NULL, NULL, extra);
}

static void driver_legacy(struct job *job)
{
    CUfunction function = (CUfunction)job->kernel;
    struct packed packed = {job->values, job->count, job->rounds};
    DRIVER(cuFuncSetBlockShape, function, THREADS, 1, 1);
    DRIVER(cuParamSetv, function, 0, &packed, sizeof packed);
    DRIVER(cuParamSetSize, function, sizeof packed);
    DRIVER(cuLaunchGrid, function, FEW_BLOCKS, 1);
}

/* Without a `kernel`, it is the runtime's count_up. */
static void run_way(const char *range, void (*launch)(struct job *), const void *kernel,
                    int repeats)
{
    static int ways;
    struct job job = job_create(COUNT, 500 * ++ways);
    if (kernel)
        job.kernel = kernel;
    nvtxRangePushA(range);
    for (; job.launches < repeats; job.launches++)
        launch(&job);
    nvtxRangePop();
    job_report(&job, range);
    ROOF_CHECK(cudaFree(job.values));
}

void case_runtime_ways(int repeats)
{
    run_way("runtime", runtime, NULL, repeats);
    run_way("runtime-ex", runtime_ex, NULL, repeats);
    run_way("runtime-cooperative", runtime_cooperative, NULL, repeats);
    run_way("runtime-per-thread", runtime_per_thread, NULL, repeats);
}

void case_driver_ways(int repeats)
{
    CUfunction function = driver_count_up(0);
    run_way("driver", driver, function, repeats);
    run_way("driver-ex", driver_ex, function, repeats);
    run_way("driver-cooperative", driver_cooperative, function, repeats);
    run_way("driver-per-thread", driver_per_thread, function, repeats);
    run_way("driver-extra", driver_extra, function, repeats);

    CUlibrary library = NULL;
    CUkernel kernel = NULL;
    DRIVER(cuLibraryLoadData, &library, count_up_ptx(0), NULL, NULL, 0, NULL, NULL, 0);
    DRIVER(cuLibraryGetKernel, &kernel, library, "count_up_ptx");
    run_way("driver-library", driver, kernel, repeats);
}

/* The runtime works in whichever context is current. */
void case_second_context(int repeats)
{
    CUdevice device = 0;
    CUcontext context = NULL;
    DRIVER(cuCtxGetDevice, &device);
    DRIVER_AS("cuCtxCreate_v2", create_context, &context, 0, device);
    run_way("second-context", driver, driver_count_up(0), repeats);
    DRIVER(cuCtxDestroy, context);
    ROOF_CHECK(cudaSetDevice(0));
    run_way("first-context-again", runtime, NULL, repeats);
}

void case_legacy_way(int repeats)
{
    run_way("legacy", driver_legacy, driver_count_up(0), repeats);
}
