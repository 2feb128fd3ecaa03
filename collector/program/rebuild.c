/*
 * Child graphs are built into their parent, since the driver would not announce the ids under which
 * their nodes run.
 */
/* NOLINTBEGIN(misc-no-recursion): graphs nest. */
#include "collector/program/rebuild.h"

#include <stdlib.h>

#include "collector/base/map.h"

struct building {
    CUgraph graph;
    CUcontext context;
    struct map kernels_by_id; /* those that the driver has not yet copied */
};

/* The nodes that a new one depends on. */
struct nodes {
    CUgraphNode *at;
    size_t count;
};

static _Thread_local struct building *instantiating;

static bool add_kernel(struct building *building, struct node *node, struct nodes after,
                       CUgraphNode *made)
{
    const struct launch *launch = node->operation.launch;
    const CUlaunchConfig *config = &launch->config;
    CUDA_KERNEL_NODE_PARAMS parameters = {
        launch->handle,    config->gridDimX,       config->gridDimY,
        config->gridDimZ,  config->blockDimX,      config->blockDimY,
        config->blockDimZ, config->sharedMemBytes, .extra = launch->extra};
    if (node->operation.has_no_function) {
        parameters.func = NULL;
        parameters.kern = (CUkernel)launch->handle;
        parameters.ctx = building->context;
    }
    bool added =
        !driver.cuGraphAddKernelNode_v2(made, building->graph, after.at, after.count, &parameters);
    for (unsigned i = 0; added && i < config->numAttrs; i++)
        added = !driver.cuGraphKernelNodeSetAttribute(*made, config->attrs[i].id,
                                                      &config->attrs[i].value);
    return added && map_put(&building->kernels_by_id, graph_node_id(*made), node);
}

static bool add_operation(struct building *building, struct node *node, struct nodes after,
                          CUgraphNode *made)
{
    const struct operation *operation = &node->operation;
    CUgraph graph = building->graph;
    if (operation->launch)
        return add_kernel(building, node, after, made);
    if (operation->copy)
        return !driver.cuGraphAddMemcpyNode(made, graph, after.at, after.count, operation->copy,
                                            building->context);
    if (operation->type == CU_GRAPH_NODE_TYPE_MEMSET)
        return !driver.cuGraphAddMemsetNode(made, graph, after.at, after.count, &operation->fill,
                                            building->context);
    return !driver.cuGraphAddEmptyNode(made, graph, after.at, after.count);
}

/* Such as a programmatic one, which lets a kernel start before the one before it has ended. */
static bool is_special(const struct node *node, const struct edge *edge)
{
    return edge->data && node->operation.launch;
}

static bool add_graph(struct building *building, struct graph *graph, struct nodes before,
                      CUgraphNode *end);

static bool add_node(struct building *building, struct node *node, struct nodes before,
                     const CUgraphNode *placed, CUgraphNode *made)
{
    struct nodes after = {calloc(node->after_count + 1, sizeof(CUgraphNode)), 0};
    const struct edge *edges = node->after;
    for (size_t i = 0; after.at && i < node->after_count; i++) {
        if (!is_special(node, &edges[i]))
            after.at[after.count++] = placed[edges[i].from];
    }
    struct nodes needed = node->after_count ? after : before;
    bool added = after.at && (node->child ? add_graph(building, node->child, needed, made)
                                          : add_operation(building, node, needed, made));
    for (size_t i = 0; added && i < node->after_count; i++) {
        if (is_special(node, &edges[i]))
            added = !driver.cuGraphAddDependencies_v2(building->graph, &placed[edges[i].from], made,
                                                      &edges[i].data, 1);
    }
    free(after.at);
    return added;
}

/* With `end`, an empty node follows all the others. */
static bool add_graph(struct building *building, struct graph *graph, struct nodes before,
                      CUgraphNode *end)
{
    struct nodes placed = {calloc(graph->count + 1, sizeof(CUgraphNode)), graph->count};
    bool added = placed.at != NULL;
    for (size_t i = 0; added && i < graph->count; i++) {
        size_t place = graph->order[i];
        added = add_node(building, &graph->nodes[place], before, placed.at, &placed.at[place]);
    }
    struct nodes all = graph->count ? placed : before;
    added = added && (!end || !driver.cuGraphAddEmptyNode(end, building->graph, all.at, all.count));
    free(placed.at);
    return added;
}

CUgraphExec rebuild_graph(struct graph *graph, CUcontext context)
{
    struct building building = {.context = context};
    CUgraphExec made = NULL;
    if (driver.cuGraphCreate(&building.graph, 0) != CUDA_SUCCESS)
        return NULL;
    instantiating = &building;
    bool built = add_graph(&building, graph, (struct nodes){0}, NULL) &&
                 !driver.cuGraphInstantiateWithFlags(&made, building.graph, 0);
    instantiating = NULL;
    bool has_all_ids = !building.kernels_by_id.count;
    if (built && !has_all_ids)
        driver.cuGraphExecDestroy(made);
    driver.cuGraphDestroy(building.graph);
    map_clear(&building.kernels_by_id, NULL);
    return built && has_all_ids ? made : NULL;
}

bool rebuild_note_clone(CUgraphNode original, CUgraphNode clone)
{
    struct node *node =
        instantiating ? map_remove(&instantiating->kernels_by_id, graph_node_id(original)) : NULL;
    if (node)
        node->rebuilt_id = graph_node_id(clone);
    return instantiating != NULL;
}
/* NOLINTEND(misc-no-recursion) */
