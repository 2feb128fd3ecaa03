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

/* Functions that some toolkit or driver from 12.0 on lacks or renames are declared here. */
extern struct driver_functions {
    CUresult (*cuDriverGetVersion)(int *);
    CUresult (*cuDeviceGetName)(char *, int, CUdevice);
    CUresult (*cuDeviceGetUuid_v2)(CUuuid *, CUdevice);
    CUresult (*cuDeviceGetAttribute)(int *, CUdevice_attribute, CUdevice);
    CUresult (*cuCtxPushCurrent_v2)(CUcontext);
    CUresult (*cuCtxPopCurrent_v2)(CUcontext *);
    CUresult (*cuCtxSynchronize)(void);
    CUresult (*cuStreamIsCapturing)(CUstream, CUstreamCaptureStatus *);
    CUresult (*cuEventCreate)(CUevent *, unsigned);
    CUresult (*cuEventRecord)(CUevent, CUstream);
    CUresult (*cuEventQuery)(CUevent);
    CUresult (*cuStreamQuery)(CUstream);
    CUresult (*cuPointerGetAttributes)(unsigned, CUpointer_attribute *, void **, CUdeviceptr);
    CUresult (*cuKernelGetFunction)(CUfunction *, CUkernel);
    CUresult (*cuFuncGetAttribute)(int *, CUfunction_attribute, CUfunction);
    CUresult (*cuGraphGetNodes)(CUgraph, CUgraphNode *, size_t *);
    CUresult (*cuGraphGetRootNodes)(CUgraph, CUgraphNode *, size_t *);
    CUresult (*cuGraphNodeGetDependentNodes)(CUgraphNode, CUgraphNode *, size_t *);
    CUresult (*cuGraphNodeGetType)(CUgraphNode, CUgraphNodeType *);
    CUresult (*cuGraphKernelNodeGetParams_v2)(CUgraphNode, CUDA_KERNEL_NODE_PARAMS *);
    CUresult (*cuGraphChildGraphNodeGetGraph)(CUgraphNode, CUgraph *);
    /* NULL before driver 545 and 550. */
    CUresult (*cuFuncGetName)(const char **, CUfunction);
    CUresult (*cuFuncGetParamInfo)(CUfunction, size_t, size_t *, size_t *);
} driver;

#define CUPTI_FUNCTIONS(X)                                                                         \
    X(cuptiSubscribe)                                                                              \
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
    void *cupti, *nvperf; /* nvperf is NULL if CUPTI came without it */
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
