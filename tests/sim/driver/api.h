/* The driver's functions, with those that cuda.h hides or renames in some release. */
#ifndef SIM_API_H
#define SIM_API_H

#include <cuda.h>

#if CUDA_VERSION < 12040
CUresult cuFuncGetName(const char **name, CUfunction hfunc);
CUresult cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t *paramOffset,
                            size_t *paramSize);
#endif

#ifdef cuGraphNodeGetDependentNodes
#undef cuGraphNodeGetDependentNodes
CUresult cuGraphNodeGetDependentNodes(CUgraphNode hNode, CUgraphNode *dependentNodes,
                                      size_t *numDependentNodes);
#endif

__typeof__(cuLaunchKernel) cuLaunchKernel_ptsz;
__typeof__(cuLaunchKernelEx) cuLaunchKernelEx_ptsz;
__typeof__(cuLaunchCooperativeKernel) cuLaunchCooperativeKernel_ptsz;
__typeof__(cuGraphLaunch) cuGraphLaunch_ptsz;

/* cudaProfiler.h is not in every toolkit. */
CUresult cuProfilerStart(void);
CUresult cuProfilerStop(void);

/* Moves the process's monotonic clock on, so that a test need not wait. */
void sim_skip_seconds(double seconds);

/* Returns once a tool has next flushed the activity records, and has read them. */
void sim_await_flush(void);

/* Every kernel takes these three parameters. */
struct arguments {
    CUdeviceptr data;
    uint64_t elements;
    uint64_t tag; /* has no bearing on the work */
};

/* The words at `data`. */
enum word {
    WORD_RUNS,     /* each run of a kernel adds 1 */
    WORD_ELEMENTS, /* for a kernel whose work depends on data */
    WORD_FLAG,     /* that one kernel sets and another waits for */
    WORD_POINTER,  /* to other words, for a kernel that follows it */
    WORDS,
};

#endif
