#include "collector/twins/loader/driver.h"

#include "collector/base/libraries.h"

struct twin_driver twin_driver;

const char *twin_driver_bind(void *library)
{
    static const char *const names[] = {
        "cuCtxGetDevice",
        "cuDeviceGetAttribute",
        "cuFuncGetAttribute",
        "cuFuncGetModule",
        "cuFuncSetAttribute",
        "cuLaunchKernel",
        "cuMemAlloc_v2",
        "cuMemFree_v2",
        "cuMemHostAlloc",
        "cuMemHostGetDevicePointer_v2",
        "cuMemcpyDtoDAsync_v2",
        "cuMemsetD8Async",
        "cuModuleGetFunction",
        "cuModuleGetGlobal_v2",
        "cuModuleLoadData",
        "cuModuleUnload",
        "cuOccupancyMaxActiveBlocksPerMultiprocessor",
        "cuStreamGetId",
        "cuStreamIsCapturing",
        "cuThreadExchangeStreamCaptureMode",
        "cuFuncGetName",
        "cuModuleGetFunctionCount",
        "cuModuleEnumerateFunctions",
        NULL,
    };
    _Static_assert(sizeof names == sizeof twin_driver + sizeof(void *), "a name for each function");
    const char *missing = library_bind(library, names, &twin_driver);
    return twin_driver.cuThreadExchangeStreamCaptureMode ? NULL : missing;
}

bool twin_driver_succeeded(const char *function, CUresult result, struct why *why)
{
    return result == CUDA_SUCCESS || REFUSE(why, "%s failed with error %d", function, (int)result);
}
