/* Building a graph, and asking about it. */
#include "tests/sim/driver/graphs.h"

#include <string.h>

static CUgraph graphs;

uint64_t node_new_id(void)
{
    static uint64_t last;
    return ++last;
}

uint64_t sim_node_id(CUgraphNode node)
{
    if (!node->launch.node)
        crash("a node was used after its graph was destroyed");
    return node->launch.node;
}

CUgraph graph_new(void)
{
    CUgraph graph = allocate(sizeof *graph);
    graph->older = graphs;
    return graphs = graph;
}

CUgraphNode graph_append(CUgraph graph, const struct launch *launch)
{
    if (graph->count == MAX_NODES)
        crash("a graph has too many nodes");
    CUgraphNode node = &graph->nodes[graph->count++];
    struct arguments *own = &node->launch.arguments;
    *node = (struct CUgraphNode_st){.launch = *launch,
                                    .owner = graph,
                                    .before = node > graph->nodes ? node - 1 : NULL,
                                    .parameters = {&own->data, &own->elements, &own->tag}};
    node->launch.node = node_new_id();
    return node;
}

CUresult cuGraphCreate(CUgraph *phGraph, unsigned flags)
{
    LOCKED;
    *phGraph = graph_new();
    return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph hGraph)
{
    LOCKED;
    memset(hGraph->nodes, 0, sizeof hGraph->nodes);
    return CUDA_SUCCESS;
}

struct launch launch_of_node(const CUDA_KERNEL_NODE_PARAMS *node)
{
    struct geometry geometry = {{node->gridDimX, node->gridDimY, node->gridDimZ},
                                {node->blockDimX, node->blockDimY, node->blockDimZ},
                                node->sharedMemBytes};
    return launch_of(node->func, geometry, node->kernelParams, node->extra);
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *phGraphNode, CUgraph hGraph,
                                 const CUgraphNode *dependencies, size_t numDependencies,
                                 const CUDA_KERNEL_NODE_PARAMS *nodeParams)
{
    struct launch launch = launch_of_node(nodeParams);
    LOCKED;
    *phGraphNode = graph_append(hGraph, &launch);
    (*phGraphNode)->before = numDependencies ? dependencies[0] : NULL;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                                  const CUgraphNode *dependencies, size_t numDependencies,
                                  CUgraph childGraph)
{
    LOCKED;
    *phGraphNode = graph_append(hGraph, &(struct launch){0});
    (*phGraphNode)->child = childGraph;
    (*phGraphNode)->before = numDependencies ? dependencies[0] : NULL;
    return CUDA_SUCCESS;
}

/* The driver promises no order, so this one is not the order in which they run. */
CUresult cuGraphGetNodes(CUgraph hGraph, CUgraphNode *nodes, size_t *numNodes)
{
    for (size_t i = 0; nodes && i < hGraph->count && i < *numNodes; i++)
        nodes[i] = &hGraph->nodes[hGraph->count - 1 - i];
    *numNodes = hGraph->count;
    return CUDA_SUCCESS;
}

static CUresult list_after(CUgraph graph, CUgraphNode before, CUgraphNode *nodes, size_t *count)
{
    size_t found = 0;
    for (size_t i = 0; i < graph->count && found < *count; i++) {
        if (graph->nodes[i].before == before)
            nodes[found++] = &graph->nodes[i];
    }
    *count = found;
    return CUDA_SUCCESS;
}

CUresult cuGraphGetRootNodes(CUgraph hGraph, CUgraphNode *rootNodes, size_t *numRootNodes)
{
    return list_after(hGraph, NULL, rootNodes, numRootNodes);
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode hNode, CUgraphNode *dependentNodes,
                                      size_t *numDependentNodes)
{
    return list_after(hNode->owner, hNode, dependentNodes, numDependentNodes);
}

CUresult cuGraphNodeGetType(CUgraphNode hNode, CUgraphNodeType *type)
{
    *type = hNode->child ? CU_GRAPH_NODE_TYPE_GRAPH : CU_GRAPH_NODE_TYPE_KERNEL;
    return CUDA_SUCCESS;
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode hNode, CUgraph *phGraph)
{
    *phGraph = hNode->child;
    return hNode->child ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode hNode, CUDA_KERNEL_NODE_PARAMS *nodeParams)
{
    const struct geometry *shape = &hNode->launch.geometry;
    *nodeParams = (CUDA_KERNEL_NODE_PARAMS){
        .func = hNode->launch.function,
        .gridDimX = shape->grid[0],
        .gridDimY = shape->grid[1],
        .gridDimZ = shape->grid[2],
        .blockDimX = shape->block[0],
        .blockDimY = shape->block[1],
        .blockDimZ = shape->block[2],
        .sharedMemBytes = shape->shared_bytes,
        .kernelParams = hNode->parameters,
    };
    return hNode->child ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}
