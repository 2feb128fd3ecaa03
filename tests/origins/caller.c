/* Launches one kernel from several functions. A comment names each launch's line. */
#include <cuda.h>
#include <dlfcn.h>
#include <stdbool.h>

#include "tests/origins/plugin.h"
#include "tests/sim/library.h"

#define STEPS 1500

static CUfunction kernel;
static CUdeviceptr data;
static uint64_t elements = 1000;
static void *parameters[] = {&data, &elements, &elements};
static const CUlaunchConfig config = {4, 1, 1, 250, 1, 1, .hStream = NULL};
static unsigned failures;

static inline __attribute__((always_inline)) void inlined(void)
{
    failures += cuLaunchKernelEx(&config, kernel, parameters, NULL); /* inlined */
}

static __attribute__((noinline)) void through_library(void)
{
    failures += library_launch(&config, kernel, parameters, NULL); /* library */
}

/* As nvcc's code launches a kernel from a function of its name. */
static __attribute__((noinline)) void saxpy(void)
{
    failures += cuLaunchKernelEx(&config, kernel, parameters, NULL);
}

int main(int count, char **arguments)
{
    CUcontext context;
    CUmodule module;
    if (count != 2 || cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) ||
        cuCtxSetCurrent(context) || cuModuleLoadData(&module, "ffma=1 read=8 ns=1\nsaxpy") ||
        cuModuleGetFunction(&kernel, module, "saxpy") || cuMemAlloc(&data, 4096))
        return 1;
    for (int step = 0; step < STEPS; step++) {
        inlined();
        through_library();
        through_library();
        saxpy(); /* main */
    }
    __typeof__(plugin_launch) *launch;
    *(void **)&launch = dlsym(dlopen(arguments[1], RTLD_NOW), "plugin_launch");
    elements++;
    return !launch || !launch(&config, kernel, parameters) || failures;
}
