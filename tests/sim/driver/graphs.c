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

static CUgraph copy_graph(CUgraph original)
{
    LOCKED;
    CUgraph copy = graph_new();
    for (size_t i = 0; i < original->count; i++)
        graph_append(copy, &original->nodes[i].launch);
    return copy;
}

/* Only for a chain of kernels. */
CUresult cuGraphClone(CUgraph *phGraphClone, CUgraph originalGraph)
{
    CUgraph clone = *phGraphClone = copy_graph(originalGraph);
    for (size_t i = 0; i < clone->count; i++)
        announce(
            CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, current_context(),
            &(CUpti_GraphData){.node = &clone->nodes[i], .originalNode = &originalGraph->nodes[i]});
    return CUDA_SUCCESS;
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
                                node->sharedMemBytes,
                                0};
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

static CUgraphNode add_other(CUgraph graph, CUgraphNodeType type, const CUgraphNode *dependencies,
                             size_t count)
{
    LOCKED;
    CUgraphNode node = graph_append(graph, &(struct launch){0});
    node->type = type;
    node->before = count ? dependencies[0] : NULL;
    return node;
}

CUresult cuGraphAddChildGraphNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                                  const CUgraphNode *dependencies, size_t numDependencies,
                                  CUgraph childGraph)
{
    *phGraphNode = add_other(hGraph, CU_GRAPH_NODE_TYPE_GRAPH, dependencies, numDependencies);
    (*phGraphNode)->child = childGraph;
    return CUDA_SUCCESS;
}

CUresult sim_add_while_node(CUgraphNode *node, CUgraph graph, CUgraph body, unsigned rounds)
{
    *node = add_other(graph, WHILE_NODE, NULL, 0);
    (*node)->child = body;
    (*node)->rounds = rounds;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddMemsetNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                              const CUgraphNode *dependencies, size_t numDependencies,
                              const CUDA_MEMSET_NODE_PARAMS *memsetParams, CUcontext ctx)
{
    *phGraphNode = add_other(hGraph, CU_GRAPH_NODE_TYPE_MEMSET, dependencies, numDependencies);
    (*phGraphNode)->fill = *memsetParams;
    return ctx ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                              const CUgraphNode *dependencies, size_t numDependencies,
                              const CUDA_MEMCPY3D *copyParams, CUcontext ctx)
{
    *phGraphNode = add_other(hGraph, CU_GRAPH_NODE_TYPE_MEMCPY, dependencies, numDependencies);
    (*phGraphNode)->copy = *copyParams;
    return ctx ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuGraphAddEmptyNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                             const CUgraphNode *dependencies, size_t numDependencies)
{
    *phGraphNode = add_other(hGraph, CU_GRAPH_NODE_TYPE_EMPTY, dependencies, numDependencies);
    return CUDA_SUCCESS;
}

CUresult cuGraphAddHostNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                            const CUgraphNode *dependencies, size_t numDependencies,
                            const CUDA_HOST_NODE_PARAMS *nodeParams)
{
    *phGraphNode = add_other(hGraph, CU_GRAPH_NODE_TYPE_HOST, dependencies, numDependencies);
    return nodeParams ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* The driver promises no order, so this one is not the order in which they run. */
CUresult cuGraphGetNodes(CUgraph hGraph, CUgraphNode *nodes, size_t *numNodes)
{
    for (size_t i = 0; nodes && i < hGraph->count && i < *numNodes; i++)
        nodes[i] = &hGraph->nodes[hGraph->count - 1 - i];
    *numNodes = hGraph->count;
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode hNode, CUgraphNodeType *type)
{
    *type = hNode->type;
    return CUDA_SUCCESS;
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode hNode, CUgraph *phGraph)
{
    *phGraph = hNode->child;
    return hNode->type == CU_GRAPH_NODE_TYPE_GRAPH ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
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
    return hNode->launch.kernel ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

#define UPDATABLE_FROM_DEVICE 13

void sim_make_updatable(CUgraphNode node)
{
    node->is_updatable = true;
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode hNode, CUkernelNodeAttrID attr,
                                       CUkernelNodeAttrValue *value_out)
{
    unsigned cluster =
        attr == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION ? hNode->launch.geometry.cluster : 0;
    *value_out = (CUkernelNodeAttrValue){.clusterDim = {cluster, cluster > 0, cluster > 0}};
    if ((int)attr == UPDATABLE_FROM_DEVICE)
        value_out->pad[0] = (char)hNode->is_updatable;
    return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode hNode, CUkernelNodeAttrID attr,
                                       const CUkernelNodeAttrValue *value)
{
    if (attr == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        hNode->launch.geometry.cluster = value->clusterDim.x;
    return CUDA_SUCCESS;
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode hNode, CUDA_MEMSET_NODE_PARAMS *nodeParams)
{
    *nodeParams = hNode->fill;
    return CUDA_SUCCESS;
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode hNode, CUDA_MEMCPY3D *nodeParams)
{
    *nodeParams = hNode->copy;
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetDependencies(CUgraphNode hNode, CUgraphNode *dependencies,
                                    size_t *numDependencies)
{
    if (dependencies && *numDependencies)
        *dependencies = hNode->before;
    *numDependencies = hNode->before != NULL;
    return CUDA_SUCCESS;
}
