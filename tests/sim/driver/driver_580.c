/* What a recent driver has and driver 535 lacks. */
#include "tests/sim/driver/graphs.h"

CUresult cuDriverGetVersion(int *driverVersion)
{
    *driverVersion = 13000;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction hfunc)
{
    if (hfunc->function != hfunc)
        return CUDA_ERROR_INVALID_HANDLE;
    *name = hfunc->kernel->symbol;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t *paramOffset,
                            size_t *paramSize)
{
    if (func->function != func)
        return CUDA_ERROR_INVALID_HANDLE;
    *paramOffset = paramIndex * sizeof(uint64_t);
    *paramSize = sizeof(uint64_t);
    return paramIndex < func->kernel->parameter_count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* The headers before CUDA 12.4 lack these. */
CUresult green_context_of(CUstream stream, CUstream *context) __asm__("cuStreamGetGreenCtx");
CUresult green_resource(CUstream context, unsigned *resource,
                        int type) __asm__("cuGreenCtxGetDevResource");

CUresult green_context_of(CUstream stream, CUstream *context)
{
    LOCKED;
    stream = stream_resolve(stream, CU_STREAM_LEGACY);
    *context = stream->sm_count ? stream : NULL;
    return CUDA_SUCCESS;
}

CUresult green_resource(CUstream context, unsigned *resource, int type)
{
    enum {
        SMS = 1,
        WORDS_BEFORE_COUNT = 24
    };
    resource[WORDS_BEFORE_COUNT] = context->sm_count;
    return type == SMS ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult dependencies_with_data(CUgraphNode node, CUgraphNode *found, uint64_t *data,
                                size_t *count) __asm__("cuGraphNodeGetDependencies_v2");

CUresult dependencies_with_data(CUgraphNode node, CUgraphNode *found, uint64_t *data, size_t *count)
{
    if (found && *count) {
        *found = node->before;
        *data = knob_is("SIM_EDGES", "programmatic");
    }
    *count = node->before != NULL;
    return CUDA_SUCCESS;
}

CUresult add_with_data(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                       const uint64_t *data, size_t count) __asm__("cuGraphAddDependencies_v2");

CUresult add_with_data(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                       const uint64_t *data, size_t count)
{
    (*to)->before = *from;
    log_event("edge", *data ? "programmatic" : "plain");
    return count == 1 && (*to)->owner == graph ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult record_in_context(CUcontext context, CUevent event) __asm__("cuCtxRecordEvent");

CUresult record_in_context(CUcontext context, CUevent event)
{
    return context ? event_record_behind_all(event) : CUDA_ERROR_INVALID_CONTEXT;
}
