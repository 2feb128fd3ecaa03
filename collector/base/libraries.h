/* The driver and CUPTI, loaded at run time, and the first call to them that failed. */
#ifndef ROOF_COLLECTOR_LIBRARIES_H
#define ROOF_COLLECTOR_LIBRARIES_H

#include <stdbool.h>
#include <stddef.h>

#include <cuda.h>
#include <cupti.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include "collector/base/params.h"
#include "roofline/diagnosis/cupti_search.h"

/*
 * A table of functions is a struct of pointers, made from a list of names. FUNCTION_NAME gives the
 * matching strings for library_bind().
 */
#define FUNCTION_POINTER(name) __typeof__(name) *(name);
#define FUNCTION_NAME(name) #name,

/* Fills a table in the order of `names`, which ends in NULL. Returns the first one missing. */
const char *library_bind(void *library, const char *const *names, void *table);

/* These came after CUDA 12.0, whose headers must do. */
enum {
    ATTRIBUTE_PREFERRED_CLUSTER = 11,
    ATTRIBUTE_UPDATED_FROM_DEVICE = 13,
    ATTRIBUTE_CARVEOUT = 14,
    RESOURCE_SMS = 1,
};

struct sm_resource {
    uint32_t before[24], sm_count, after[39];
};

#undef cuEventElapsedTime
#undef cuGraphNodeGetDependencies

/* Some toolkits rename or lack these, so their parameters are spelt out. The newest come last. */
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuDriverGetVersion, int *)                                                                   \
    X(cuDeviceGetName, char *, int, CUdevice)                                                      \
    X(cuDeviceGetUuid_v2, CUuuid *, CUdevice)                                                      \
    X(cuDeviceGetAttribute, int *, CUdevice_attribute, CUdevice)                                   \
    X(cuCtxPushCurrent_v2, CUcontext)                                                              \
    X(cuCtxPopCurrent_v2, CUcontext *)                                                             \
    X(cuCtxSynchronize, void)                                                                      \
    X(cuStreamIsCapturing, CUstream, CUstreamCaptureStatus *)                                      \
    X(cuStreamQuery, CUstream)                                                                     \
    X(cuStreamWaitEvent, CUstream, CUevent, unsigned)                                              \
    X(cuEventCreate, CUevent *, unsigned)                                                          \
    X(cuEventDestroy_v2, CUevent)                                                                  \
    X(cuEventRecord, CUevent, CUstream)                                                            \
    X(cuEventQuery, CUevent)                                                                       \
    X(cuEventElapsedTime, float *, CUevent, CUevent)                                               \
    X(cuMemGetInfo_v2, size_t *, size_t *)                                                         \
    X(cuPointerGetAttributes, unsigned, CUpointer_attribute *, void **, CUdeviceptr)               \
    X(cuMemcpy3DAsync_v2, const CUDA_MEMCPY3D *, CUstream)                                         \
    X(cuMemsetD8Async, CUdeviceptr, unsigned char, size_t, CUstream)                               \
    X(cuMemsetD16Async, CUdeviceptr, unsigned short, size_t, CUstream)                             \
    X(cuMemsetD32Async, CUdeviceptr, unsigned, size_t, CUstream)                                   \
    X(cuLaunchKernelEx, const CUlaunchConfig *, CUfunction, void **, void **)                      \
    X(cuKernelGetFunction, CUfunction *, CUkernel)                                                 \
    X(cuFuncGetAttribute, int *, CUfunction_attribute, CUfunction)                                 \
    X(cuGraphCreate, CUgraph *, unsigned)                                                          \
    X(cuGraphDestroy, CUgraph)                                                                     \
    X(cuGraphInstantiateWithFlags, CUgraphExec *, CUgraph, unsigned long long)                     \
    X(cuGraphAddKernelNode_v2, CUgraphNode *, CUgraph, const CUgraphNode *, size_t,                \
      const CUDA_KERNEL_NODE_PARAMS *)                                                             \
    X(cuGraphKernelNodeSetAttribute, CUgraphNode, CUlaunchAttributeID,                             \
      const CUlaunchAttributeValue *)                                                              \
    X(cuGraphAddMemcpyNode, CUgraphNode *, CUgraph, const CUgraphNode *, size_t,                   \
      const CUDA_MEMCPY3D *, CUcontext)                                                            \
    X(cuGraphAddMemsetNode, CUgraphNode *, CUgraph, const CUgraphNode *, size_t,                   \
      const CUDA_MEMSET_NODE_PARAMS *, CUcontext)                                                  \
    X(cuGraphAddEmptyNode, CUgraphNode *, CUgraph, const CUgraphNode *, size_t)                    \
    X(cuGraphUpload, CUgraphExec, CUstream)                                                        \
    X(cuGraphExecDestroy, CUgraphExec)                                                             \
    X(cuGraphLaunch, CUgraphExec, CUstream)                                                        \
    X(cuGraphGetNodes, CUgraph, CUgraphNode *, size_t *)                                           \
    X(cuGraphNodeGetDependencies, CUgraphNode, CUgraphNode *, size_t *)                            \
    X(cuGraphNodeGetType, CUgraphNode, CUgraphNodeType *)                                          \
    X(cuGraphKernelNodeGetParams_v2, CUgraphNode, CUDA_KERNEL_NODE_PARAMS *)                       \
    X(cuGraphKernelNodeGetAttribute, CUgraphNode, CUlaunchAttributeID, CUlaunchAttributeValue *)   \
    X(cuGraphMemcpyNodeGetParams, CUgraphNode, CUDA_MEMCPY3D *)                                    \
    X(cuGraphMemsetNodeGetParams, CUgraphNode, CUDA_MEMSET_NODE_PARAMS *)                          \
    X(cuGraphChildGraphNodeGetGraph, CUgraphNode, CUgraph *)                                       \
    /* NULL before driver 545. */                                                                  \
    X(cuFuncGetName, const char **, CUfunction)                                                    \
    X(cuGraphAddDependencies_v2, CUgraph, const CUgraphNode *, const CUgraphNode *,                \
      const uint64_t *, size_t)                                                                    \
    X(cuGraphNodeGetDependencies_v2, CUgraphNode, CUgraphNode *, uint64_t *, size_t *)             \
    /* NULL before driver 550. */                                                                  \
    X(cuFuncGetParamInfo, CUfunction, size_t, size_t *, size_t *)                                  \
    X(cuStreamGetGreenCtx, CUstream, void **)                                                      \
    X(cuGreenCtxGetDevResource, void *, struct sm_resource *, int)                                 \
    /* NULL before driver 555. */                                                                  \
    X(cuCtxRecordEvent, CUcontext, CUevent)

#define DRIVER_POINTER(name, ...) CUresult (*(name))(__VA_ARGS__);

extern struct driver_functions {
    DRIVER_FUNCTIONS(DRIVER_POINTER)
} driver;

#define CUPTI_FUNCTIONS(X)                                                                         \
    X(cuptiSubscribe)                                                                              \
    X(cuptiUnsubscribe)                                                                            \
    X(cuptiGetCallbackName)                                                                        \
    X(cuptiEnableCallback)                                                                         \
    X(cuptiGetDeviceId)                                                                            \
    X(cuptiGetTimestamp)                                                                           \
    X(cuptiGetGraphNodeId)                                                                         \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityDisable)                                                                        \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityFlushPeriod)                                                                    \
    X(cuptiActivityGetNextRecord)                                                                  \
    X(cuptiActivityGetNumDroppedRecords)                                                           \
    X(cuptiProfilerInitialize)                                                                     \
    X(cuptiProfilerDeviceSupported)                                                                \
    X(cuptiDeviceGetChipName)

extern struct cupti_functions {
    CUPTI_FUNCTIONS(FUNCTION_POINTER)
} cupti;

extern struct libraries {
    void *driver, *cupti, *nvperf,
        *checkpoint; /* the last two are NULL if CUPTI came without them */
    struct roof_cupti_found found;
    int driver_version;
} libraries;

/* Returns NULL, or why it failed. */
const char *libraries_load_driver(void);
const char *libraries_load_cupti(void);

struct failure {
    const char *call;
    int result;
};

/* Whether `result` is success. If not, it is kept, unless this thread holds an earlier failure. */
bool call_succeeded(const char *call, int result);
/* Returns and forgets that failure; `call` is NULL if there is none. */
struct failure failure_take(void);

#define CALL(table, function, ...) call_succeeded(#function, (int)(table).function(__VA_ARGS__))

#endif
