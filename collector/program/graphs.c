#include "collector/program/graphs.h"

#include <stdlib.h>

#include "collector/base/clock.h"
#include "collector/launches/graph_order.h"
#include "collector/program/functions.h"

/* A destroyed graph's records may still be on their way. */
#define RETIREMENT_SECONDS 5.0
#define MAX_NESTING 8
#define MAX_VERSIONS 4096

/* What a node does in the launches after one call. */
struct node_work {
    struct node_work *older;
    struct group *group;
    uint32_t since;
    unsigned depth;
};

static struct map graphs_by_handle, nodes_by_id;
static struct graph *oldest_retired, **end_of_retired = &oldest_retired;

static uint64_t id_of(CUgraphNode node)
{
    uint64_t id = 0;
    cupti.cuptiGetGraphNodeId(node, &id);
    return id;
}

static struct group *group_of(struct device *device, CUcontext context,
                              const CUDA_KERNEL_NODE_PARAMS *node)
{
    struct launch launch = {
        .queue.context = context,
        .handle = node->func ? node->func : (CUfunction)node->kern,
        .geometry = {{node->gridDimX, node->gridDimY, node->gridDimZ},
                     {node->blockDimX, node->blockDimY, node->blockDimZ},
                     node->sharedMemBytes},
        .parameters = node->kernelParams,
        .extra = node->extra,
    };
    struct function *function = functions_find(device, &launch);
    if (!function)
        return NULL;
    struct arguments arguments;
    launch_arguments(&launch, function, &arguments);
    return grouping_find(&device->grouping, function, &launch.geometry, &arguments);
}

static void free_work(struct node_work *work)
{
    for (struct node_work *older; work; work = older) {
        older = work->older;
        free(work);
    }
}

static void set_work(struct node *node, struct group *group, uint32_t since)
{
    if (node->work && node->work->group == group)
        return;
    if (node->work && node->work->depth >= MAX_VERSIONS) {
        free_work(node->work->older);
        node->work->older = NULL;
        node->work->depth = 0;
    }
    struct node_work *work = malloc(sizeof *work);
    if (work) {
        *work =
            (struct node_work){node->work, group, since, node->work ? node->work->depth + 1 : 0};
        node->work = work;
    }
}

static void add_kernel(struct graph *graph, CUcontext context, CUgraphNode handle, bool in_child)
{
    CUDA_KERNEL_NODE_PARAMS parameters = {0};
    struct node *node = &graph->nodes[graph->node_count];
    *node = (struct node){.id = id_of(handle), .rank = graph->node_count++, .in_child = in_child};
    if (driver.cuGraphKernelNodeGetParams_v2(handle, &parameters) == CUDA_SUCCESS)
        set_work(node, group_of(graph->device, context, &parameters), 0);
    if (in_child && graphs_latest_group(node))
        graphs_latest_group(node)->in_child_graph = true;
}

static bool is_plain(CUgraphNodeType type)
{
    return type == CU_GRAPH_NODE_TYPE_MEMCPY || type == CU_GRAPH_NODE_TYPE_MEMSET ||
           type == CU_GRAPH_NODE_TYPE_EMPTY || type == CU_GRAPH_NODE_TYPE_EVENT_RECORD ||
           type == CU_GRAPH_NODE_TYPE_WAIT_EVENT || type == CU_GRAPH_NODE_TYPE_MEM_ALLOC ||
           type == CU_GRAPH_NODE_TYPE_MEM_FREE;
}

static CUgraphNode *list_nodes(CUgraph source, size_t *count)
{
    if (driver.cuGraphGetNodes(source, NULL, count) != CUDA_SUCCESS)
        return NULL;
    CUgraphNode *handles = calloc(*count + 1, sizeof(CUgraphNode));
    if (handles && *count && driver.cuGraphGetNodes(source, handles, count) != CUDA_SUCCESS) {
        free(handles);
        return NULL;
    }
    return handles;
}

/* NOLINTNEXTLINE(misc-no-recursion): graphs nest, to MAX_NESTING. */
static void add_nodes(struct graph *graph, CUcontext context, CUgraph source, int nesting)
{
    size_t count = 0;
    CUgraphNode *handles = nesting < MAX_NESTING ? list_nodes(source, &count) : NULL;
    graph->has_opaque_nodes |= !handles;
    graph->order_known &= handles && graph_order_sort_chain(source, handles, count);
    for (size_t i = 0; handles && i < count; i++) {
        CUgraphNodeType type = CU_GRAPH_NODE_TYPE_HOST;
        CUgraph child;
        driver.cuGraphNodeGetType(handles[i], &type);
        if (type == CU_GRAPH_NODE_TYPE_KERNEL) {
            /* The array has room up to the next power of two. */
            size_t used = graph->node_count;
            struct node *nodes = used & (used - 1)
                                     ? graph->nodes
                                     : realloc(graph->nodes, (used ? 2 * used : 1) * sizeof *nodes);
            graph->has_opaque_nodes |= !nodes;
            if (!nodes)
                break;
            graph->nodes = nodes;
            add_kernel(graph, context, handles[i], nesting > 0);
        } else if (type == CU_GRAPH_NODE_TYPE_GRAPH &&
                   driver.cuGraphChildGraphNodeGetGraph(handles[i], &child) == CUDA_SUCCESS) {
            add_nodes(graph, context, child, nesting + 1);
        } else {
            graph->has_opaque_nodes |= !is_plain(type);
        }
    }
    free(handles);
}

struct graph *graphs_describe(CUcontext context, CUgraph source)
{
    struct device *device = device_of_context(context);
    struct graph *graph = device && source ? malloc(sizeof *graph) : NULL;
    if (graph) {
        *graph = (struct graph){.device = device, .order_known = true};
        add_nodes(graph, context, source, 0);
    }
    return graph;
}

/* Nodes are usually asked for in order, so the search starts where the last one ended. */
static struct node *find_node(struct graph *graph, uint64_t id)
{
    static _Thread_local size_t last;
    for (size_t i = 0; id && i < graph->node_count; i++) {
        struct node *node = &graph->nodes[(last + i) % graph->node_count];
        if (node_has_id(node, id)) {
            last = (size_t)(node - graph->nodes);
            return node;
        }
    }
    return NULL;
}

void graphs_note_clone(struct graph *graph, CUgraphNode original, CUgraphNode clone)
{
    struct node *node = find_node(graph, id_of(original));
    if (node)
        node->clone_id = id_of(clone);
}

static uint64_t key_of(const struct node *node)
{
    return node->clone_id ? node->clone_id : node->id;
}

static void free_graph(struct graph *graph)
{
    for (size_t i = 0; graph && i < graph->node_count; i++) {
        if (map_get(&nodes_by_id, key_of(&graph->nodes[i])) == &graph->nodes[i])
            map_remove(&nodes_by_id, key_of(&graph->nodes[i]));
        free_work(graph->nodes[i].work);
    }
    if (graph)
        free(graph->nodes);
    free(graph);
}

void graphs_add(CUgraphExec executable, struct graph *graph)
{
    graphs_remove(executable);
    if (!executable || !map_put(&graphs_by_handle, (uintptr_t)executable, graph)) {
        free_graph(graph);
        return;
    }
    for (size_t i = 0; i < graph->node_count; i++)
        map_put(&nodes_by_id, key_of(&graph->nodes[i]), &graph->nodes[i]);
}

struct graph *graphs_find(CUgraphExec executable)
{
    return map_get(&graphs_by_handle, (uintptr_t)executable);
}

void graphs_remove(CUgraphExec executable)
{
    double now = clock_seconds();
    while (oldest_retired && now > oldest_retired->retired_at + RETIREMENT_SECONDS) {
        struct graph *graph = oldest_retired;
        if (!(oldest_retired = graph->next_retired))
            end_of_retired = &oldest_retired;
        free_graph(graph);
    }
    struct graph *graph = map_remove(&graphs_by_handle, (uintptr_t)executable);
    if (graph) {
        graph->retired_at = now;
        *end_of_retired = graph;
        end_of_retired = &graph->next_retired;
    }
}

/* An update needs the same topology, made in the same order, so nodes pair up by their place. */
void graphs_update(CUgraphExec executable, CUcontext context, CUgraph source, uint32_t correlation)
{
    struct graph *newer = graphs_describe(context, source), *graph = graphs_find(executable);
    for (size_t i = 0; graph && i < graph->node_count; i++) {
        bool paired = newer && newer->node_count == graph->node_count;
        set_work(&graph->nodes[i], paired ? graphs_latest_group(&newer->nodes[i]) : NULL,
                 correlation);
    }
    free_graph(newer);
}

void graphs_update_node(CUgraphExec executable, CUcontext context, CUgraphNode handle,
                        const CUDA_KERNEL_NODE_PARAMS *parameters, uint32_t correlation)
{
    struct device *device = device_of_context(context);
    struct group *group = device && parameters ? group_of(device, context, parameters) : NULL;
    struct graph *graph = graphs_find(executable);
    struct node *node = graph ? find_node(graph, id_of(handle)) : NULL;
    if (node)
        set_work(node, group, correlation);
}

void graphs_note_switching(CUgraphExec executable)
{
    struct graph *graph = graphs_find(executable);
    if (graph)
        graph->countable = false;
}

struct group *graphs_latest_group(const struct node *node)
{
    return node->work ? node->work->group : NULL;
}

struct group *graphs_group_of_node(uint64_t id, uint32_t correlation)
{
    const struct node *node = id ? map_get(&nodes_by_id, id) : NULL;
    struct node_work *work = node ? node->work : NULL;
    while (work && work->older && (int32_t)(correlation - work->since) < 0)
        work = work->older;
    if (!work)
        return NULL;
    /* Records come in the order of their launches, so nothing older will be asked for. */
    free_work(work->older);
    work->older = NULL;
    if (work == node->work)
        work->depth = 0;
    return work->group;
}
