/* The driver's functions that twins need. */
#ifndef ROOF_TWINS_DRIVER_H
#define ROOF_TWINS_DRIVER_H

#include <cuda.h>

#include "collector/twins/reason.h"

extern struct twin_driver {
    CUresult (*cuCtxGetDevice)(CUdevice *);
    CUresult (*cuDeviceGetAttribute)(int *, CUdevice_attribute, CUdevice);
    CUresult (*cuFuncGetAttribute)(int *, CUfunction_attribute, CUfunction);
    CUresult (*cuFuncGetModule)(CUmodule *, CUfunction);
    CUresult (*cuFuncSetAttribute)(CUfunction, CUfunction_attribute, int);
    CUresult (*cuLaunchKernel)(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned,
                               unsigned, unsigned, CUstream, void **, void **);
    CUresult (*cuMemAlloc_v2)(CUdeviceptr *, size_t);
    CUresult (*cuMemFree_v2)(CUdeviceptr);
    CUresult (*cuMemHostAlloc)(void **, size_t, unsigned);
    CUresult (*cuMemHostGetDevicePointer_v2)(CUdeviceptr *, void *, unsigned);
    CUresult (*cuMemcpyDtoDAsync_v2)(CUdeviceptr, CUdeviceptr, size_t, CUstream);
    CUresult (*cuMemsetD8Async)(CUdeviceptr, unsigned char, size_t, CUstream);
    CUresult (*cuModuleGetFunction)(CUfunction *, CUmodule, const char *);
    CUresult (*cuModuleGetGlobal_v2)(CUdeviceptr *, size_t *, CUmodule, const char *);
    CUresult (*cuModuleLoadData)(CUmodule *, const void *);
    CUresult (*cuModuleUnload)(CUmodule);
    CUresult (*cuOccupancyMaxActiveBlocksPerMultiprocessor)(int *, CUfunction, int, size_t);
    CUresult (*cuStreamGetId)(CUstream, unsigned long long *);
    CUresult (*cuStreamIsCapturing)(CUstream, CUstreamCaptureStatus *);
    CUresult (*cuThreadExchangeStreamCaptureMode)(CUstreamCaptureMode *);
    /* NULL before driver 550. */
    CUresult (*cuFuncGetName)(const char **, CUfunction);
    CUresult (*cuModuleGetFunctionCount)(unsigned *, CUmodule);
    CUresult (*cuModuleEnumerateFunctions)(CUfunction *, unsigned, CUmodule);
} twin_driver;

/* Fills the table from an opened libcuda. Returns NULL, or the name of a function that it lacks. */
const char *twin_driver_bind(void *library);

bool twin_driver_succeeded(const char *function, CUresult result, struct why *why);

#define DRIVER(why, function, ...)                                                                 \
    twin_driver_succeeded(#function, twin_driver.function(__VA_ARGS__), why)

#endif
