/* The driver's functions, with those that cuda.h hides or renames in some release. */
#ifndef SIM_API_H
#define SIM_API_H

#include <cuda.h>
#include <stdbool.h>

#include "tests/sim/model/work.h"

#if CUDA_VERSION < 12040
CUresult cuFuncGetName(const char **name, CUfunction hfunc);
CUresult cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t *paramOffset,
                            size_t *paramSize);
#endif

#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd);
#undef cuGraphNodeGetDependencies
CUresult cuGraphNodeGetDependencies(CUgraphNode hNode, CUgraphNode *dependencies,
                                    size_t *numDependencies);

/* The simulation's green contexts are only streams with a number of SMs. */
CUresult sim_green_stream(CUstream *stream, unsigned sm_count);

void sim_make_updatable(CUgraphNode node); /* from the device */

/* Adds a node that runs `body` this many times, as a while node does. */
CUresult sim_add_while_node(CUgraphNode *node, CUgraph graph, CUgraph body, unsigned rounds);

__typeof__(cuLaunchKernel) cuLaunchKernel_ptsz;
__typeof__(cuLaunchKernelEx) cuLaunchKernelEx_ptsz;
__typeof__(cuLaunchCooperativeKernel) cuLaunchCooperativeKernel_ptsz;
__typeof__(cuGraphLaunch) cuGraphLaunch_ptsz;

/* cudaProfiler.h is not in every toolkit. */
CUresult cuProfilerStart(void);
CUresult cuProfilerStop(void);

/* Moves the process's monotonic clock on, so that a test need not wait. */
void sim_skip_seconds(double seconds);

/* The same for a call's cost, which counts only under SIM_TIME=modelled. */
void sim_spend_seconds(double seconds);

/* Under SIM_TIME=modelled: lets the collector's thread run, if its wait is over. */
void sim_run_due_thread(void);

/* For a trace: this thread's launches do this work in this time, whatever their arguments. */
void sim_dictate_work(uint64_t elements, uint64_t nanoseconds);

/* Returns once a tool has next flushed the activity records, and has read them. */
void sim_await_flush(void);

/* What a twin writes for each warp. */
#define SIM_TWIN_BYTES 64

struct sim_twin_result {
    struct work work;
    bool is_running, has_printed, has_textures;
};

bool sim_twin_exists(CUfunction original);
CUfunction sim_twin_load(CUfunction original, double slowdown);
/* Its next launch fills in the result. False if the kernel's module was unloaded. */
bool sim_twin_begin(CUfunction twin, struct sim_twin_result *result);
bool sim_twin_is_running(const struct sim_twin_result *result);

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
