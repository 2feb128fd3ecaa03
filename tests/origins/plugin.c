/* A library of the user's, which the program loads late. */
#include "tests/origins/plugin.h"

bool plugin_launch(const CUlaunchConfig *config, CUfunction kernel, void **parameters)
{
    return cuLaunchKernelEx(config, kernel, parameters, NULL) == CUDA_SUCCESS; /* plugin */
}
