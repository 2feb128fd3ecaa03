/* Built under the name of a library that roof trusts, and launches kernels for the program. */
#include "tests/sim/library.h"

CUresult library_launch(const CUlaunchConfig *config, CUfunction function, void **parameters,
                        void **extra)
{
    volatile CUresult result = cuLaunchKernelEx(config, function, parameters, extra);
    return result; /* A tail call would take this library off the stack. */
}
