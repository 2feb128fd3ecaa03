/* Instantiating, updating and launching a graph. */
#include <stdlib.h>

#include "tests/sim/driver/graphs.h"

struct CUgraphExec_st {
    bool made_while_counting;
    size_t count;
    struct CUgraphNode_st clones[MAX_NODES];
    CUgraphNode originals[MAX_NODES];
};

/* Appends a graph's kernels, with those of the graphs in it. Returns the new count. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static size_t list_kernels(CUgraph graph, CUgraphNode *kernels, size_t count)
{
    for (CUgraphNode node = graph->nodes; node < graph->nodes + graph->count; node++) {
        if (node->child)
            count = list_kernels(node->child, kernels, count);
        else if (count < MAX_NODES)
            kernels[count++] = node;
    }
    return count;
}

static CUgraphExec instantiate(CUgraph graph)
{
    LOCKED;
    CUgraphExec executable = allocate(sizeof *executable);
    struct treatment treatment = tool()->treatment(current_context());
    executable->made_while_counting = treatment.counted && treatment.kernel_replay;
    executable->count = list_kernels(graph, executable->originals, 0);
    for (size_t i = 0; i < executable->count; i++) {
        executable->clones[i].launch = executable->originals[i]->launch;
        executable->clones[i].launch.node = node_new_id();
    }
    return executable;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *phGraphExec, CUgraph hGraph,
                                     unsigned long long flags)
{
    ENTER(cuGraphInstantiateWithFlags, phGraphExec, hGraph, flags);
    CUgraphExec executable = *phGraphExec = instantiate(hGraph);
    /* The nodes of child graphs are cloned in silence. */
    for (size_t i = 0; i < executable->count; i++)
        if ((uintptr_t)executable->originals[i] - (uintptr_t)hGraph < sizeof *hGraph)
            announce(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, current_context(),
                     &(CUpti_GraphData){.node = &executable->clones[i],
                                        .originalNode = executable->originals[i]});
    return LEAVE(CUDA_SUCCESS);
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec)
{
    ENTER(cuGraphExecDestroy, hGraphExec);
    free(hGraphExec);
    return LEAVE(CUDA_SUCCESS);
}

static void set_launch(CUgraphNode clone, struct launch launch)
{
    launch.node = clone->launch.node;
    clone->launch = launch;
}

CUresult cuGraphExecUpdate_v2(CUgraphExec hGraphExec, CUgraph hGraph,
                              CUgraphExecUpdateResultInfo *resultInfo)
{
    ENTER(cuGraphExecUpdate_v2, hGraphExec, hGraph, resultInfo);
    CUgraphNode kernels[MAX_NODES];
    size_t count = list_kernels(hGraph, kernels, 0);
    if (count != hGraphExec->count)
        return LEAVE(CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
    for (size_t i = 0; i < count; i++)
        set_launch(&hGraphExec->clones[i], kernels[i]->launch);
    return LEAVE(CUDA_SUCCESS);
}

static CUgraphNode clone_of(CUgraphExec executable, CUgraphNode original)
{
    for (size_t i = 0; i < executable->count; i++) {
        if (executable->originals[i] == original)
            return &executable->clones[i];
    }
    return NULL;
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec hGraphExec, CUgraphNode hNode,
                                           const CUDA_KERNEL_NODE_PARAMS *nodeParams)
{
    ENTER(cuGraphExecKernelNodeSetParams_v2, hGraphExec, hNode, nodeParams);
    CUgraphNode clone = clone_of(hGraphExec, hNode);
    if (clone)
        set_launch(clone, launch_of_node(nodeParams));
    return LEAVE(clone ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
}

CUresult cuGraphNodeSetEnabled(CUgraphExec hGraphExec, CUgraphNode hNode, unsigned isEnabled)
{
    ENTER(cuGraphNodeSetEnabled, hGraphExec, hNode, isEnabled);
    CUgraphNode clone = clone_of(hGraphExec, hNode);
    if (clone)
        clone->disabled = !isEnabled;
    return LEAVE(clone ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
}

static CUresult launch_graph(CUgraphExec executable, CUstream handle, CUstream otherwise,
                             uint32_t correlation)
{
    LOCKED;
    CUcontext context = current_context();
    struct treatment treatment = tool()->treatment(context);
    if (context->fault)
        return context->fault;
    if (treatment.counted && !treatment.kernel_replay)
        return CUDA_ERROR_UNKNOWN;
    bool range_for_each =
        executable->made_while_counting && treatment.runs == 1 && !treatment.patched;
    struct work total = {{0}};
    for (size_t i = 0; i < executable->count; i++) {
        if (!executable->clones[i].disabled)
            kernel_submit(&executable->clones[i].launch, stream_resolve(handle, otherwise),
                          correlation, range_for_each ? NULL : &total);
    }
    if (treatment.counted && !range_for_each && !treatment.patched)
        tool()->counted(context, &total);
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    ENTER(cuGraphLaunch, hGraphExec, hStream);
    return LEAVE(launch_graph(hGraphExec, hStream, CU_STREAM_LEGACY, call.data.correlationId));
}

CUresult cuGraphLaunch_ptsz(CUgraphExec hGraphExec, CUstream hStream)
{
    ENTER(cuGraphLaunch_ptsz, hGraphExec, hStream);
    return LEAVE(launch_graph(hGraphExec, hStream, CU_STREAM_PER_THREAD, call.data.correlationId));
}
