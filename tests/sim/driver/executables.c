/* Instantiating, updating and launching a graph. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/sim/driver/graphs.h"

struct CUgraphExec_st {
    struct CUgraphExec_st *older;
    size_t count;
    uint64_t ends_at; /* of its latest launch, which the next one follows in any stream */
    struct CUgraphNode_st clones[MAX_NODES];
    CUgraphNode originals[MAX_NODES];
};

/* Appends a graph's nodes, with those of its child graphs in their place. Returns the new count. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static size_t list_nodes(CUgraph graph, CUgraphNode *nodes, size_t count)
{
    for (CUgraphNode node = graph->nodes; node < graph->nodes + graph->count; node++) {
        if (node->type == CU_GRAPH_NODE_TYPE_GRAPH)
            count = list_nodes(node->child, nodes, count);
        else if (count < MAX_NODES)
            nodes[count++] = node;
    }
    return count;
}

static CUgraphExec instantiate(CUgraph graph)
{
    LOCKED;
    static CUgraphExec executables; /* They end with their context, so none is a leak. */
    CUgraphExec executable = allocate(sizeof *executable);
    executable->older = executables;
    executables = executable;
    executable->count = list_nodes(graph, executable->originals, 0);
    for (size_t i = 0; i < executable->count; i++) {
        executable->clones[i] = *executable->originals[i];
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
    memset(hGraphExec->clones, 0, sizeof hGraphExec->clones);
    return LEAVE(CUDA_SUCCESS);
}

CUresult cuGraphUpload(CUgraphExec hGraphExec, CUstream hStream)
{
    (void)hStream;
    return hGraphExec && !knob_is("SIM_UPLOADS", "fail") ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static void set_launch(CUgraphNode clone, struct launch launch)
{
    launch.node = clone->launch.node;
    launch.geometry.cluster = clone->launch.geometry.cluster;
    clone->launch = launch;
}

CUresult cuGraphExecUpdate_v2(CUgraphExec hGraphExec, CUgraph hGraph,
                              CUgraphExecUpdateResultInfo *resultInfo)
{
    ENTER(cuGraphExecUpdate_v2, hGraphExec, hGraph, resultInfo);
    CUgraphNode nodes[MAX_NODES];
    size_t count = list_nodes(hGraph, nodes, 0);
    if (count != hGraphExec->count)
        return LEAVE(CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
    for (size_t i = 0; i < count; i++)
        set_launch(&hGraphExec->clones[i], nodes[i]->launch);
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

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                            CUgraph childGraph)
{
    ENTER(cuGraphExecChildGraphNodeSetParams, hGraphExec, hNode, childGraph);
    for (size_t i = 0; i < childGraph->count; i++)
        set_launch(clone_of(hGraphExec, &hNode->child->nodes[i]), childGraph->nodes[i].launch);
    return LEAVE(CUDA_SUCCESS);
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_MEMSET_NODE_PARAMS *memsetParams, CUcontext ctx)
{
    ENTER(cuGraphExecMemsetNodeSetParams, hGraphExec, hNode, memsetParams, ctx);
    clone_of(hGraphExec, hNode)->fill = *memsetParams;
    return LEAVE(CUDA_SUCCESS);
}

CUresult cuGraphNodeSetEnabled(CUgraphExec hGraphExec, CUgraphNode hNode, unsigned isEnabled)
{
    ENTER(cuGraphNodeSetEnabled, hGraphExec, hNode, isEnabled);
    CUgraphNode clone = clone_of(hGraphExec, hNode);
    if (clone)
        clone->disabled = !isEnabled;
    return LEAVE(clone ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
}

/* The records of a body have no correlation id. With SIM_BODIES=hidden there are none. */
static void run_while_node(CUgraphNode node, CUstream stream)
{
    for (unsigned round = 0; round < node->rounds; round++) {
        for (size_t i = 0; i < node->child->count; i++)
            kernel_submit(&node->child->nodes[i].launch, stream,
                          knob_is("SIM_BODIES", "hidden") ? NO_RECORD : 0);
    }
}

static void run_node(CUgraphNode node, CUstream stream, uint32_t correlation)
{
    if (node->type == CU_GRAPH_NODE_TYPE_KERNEL)
        kernel_submit(&node->launch, stream, correlation);
    else if (node->type == WHILE_NODE)
        run_while_node(node, stream);
    else if (node->type == CU_GRAPH_NODE_TYPE_MEMSET)
        memory_fill(&node->fill);
    else if (node->type == CU_GRAPH_NODE_TYPE_MEMCPY)
        memcpy((void *)(uintptr_t)node->copy.dstDevice, (void *)(uintptr_t)node->copy.srcDevice,
               node->copy.WidthInBytes);
    else if (node->type == CU_GRAPH_NODE_TYPE_HOST)
        dprintf(STDOUT_FILENO, "host node\n");
}

static CUresult launch_graph(CUgraphExec executable, CUstream stream, CUstream otherwise,
                             uint32_t correlation)
{
    if (knob_is("SIM_GRAPHS", "slow"))
        usleep(1);
    LOCKED;
    CUcontext context = current_context();
    if (!executable || context->fault)
        return executable ? context->fault : CUDA_ERROR_INVALID_VALUE;
    stream = stream_resolve(stream, otherwise);
    for (size_t i = 0; stream->capture && i < executable->count; i++)
        graph_append(stream->capture, &executable->clones[i].launch);
    if (stream->capture)
        return CUDA_SUCCESS;
    if (tool()->treatment(context).counted || tool()->treatment(context).in_pass)
        crash("a graph was launched under the profiler, which can kill the context");
    queue_follow(stream, executable->ends_at);
    for (size_t i = 0; i < executable->count; i++) {
        if (!executable->clones[i].disabled)
            run_node(&executable->clones[i], stream, correlation);
    }
    executable->ends_at = queue_book(stream, 0);
    return CUDA_SUCCESS;
}

/* The driver takes the graph from the parameters that a callback has seen, and may have changed. */
#define DEFINE_GRAPH_LAUNCH(name, default_stream)                                                  \
    CUresult name(CUgraphExec hGraphExec, CUstream hStream)                                        \
    {                                                                                              \
        ENTER(name, hGraphExec, hStream);                                                          \
        CUgraphExec chosen =                                                                       \
            knob_is("SIM_PARAMETERS", "copied") ? hGraphExec : *(CUgraphExec *)&parameters;        \
        return LEAVE(launch_graph(chosen, hStream, default_stream, call.data.correlationId));      \
    }

DEFINE_GRAPH_LAUNCH(cuGraphLaunch, CU_STREAM_LEGACY)
DEFINE_GRAPH_LAUNCH(cuGraphLaunch_ptsz, CU_STREAM_PER_THREAD)
