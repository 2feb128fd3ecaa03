/* NOLINTBEGIN(misc-no-recursion): graphs nest, to MAX_NESTING. */
#include "collector/program/graph.h"

#include <stdlib.h>
#include <string.h>

#include "collector/base/map.h"
#include "collector/origins/origins.h"
#include "collector/program/captured_ranges.h"

#define MAX_NESTING 8

uint64_t graph_node_id(CUgraphNode handle)
{
    uint64_t id = 0;
    cupti.cuptiGetGraphNodeId(handle, &id);
    return id;
}

struct operation operation_describe(int ordinal, CUcontext context, CUgraphNodeType type,
                                    const void *parameters, const struct launch *attributes_of)
{
    struct operation operation = {.type = type, .known = type == CU_GRAPH_NODE_TYPE_EMPTY};
    if (parameters && type == CU_GRAPH_NODE_TYPE_KERNEL) {
        const CUDA_KERNEL_NODE_PARAMS *node = parameters;
        struct launch launch = {
            .context = context,
            .handle = node->func ? node->func : (CUfunction)node->kern,
            .config = {node->gridDimX, node->gridDimY, node->gridDimZ, node->blockDimX,
                       node->blockDimY, node->blockDimZ, node->sharedMemBytes, NULL,
                       attributes_of ? attributes_of->config.attrs : NULL,
                       attributes_of ? attributes_of->config.numAttrs : 0},
            .parameters = node->kernelParams,
            .extra = node->extra,
        };
        operation.has_no_function = !node->func;
        operation.kernel = kernel_of_launch(ordinal, &launch);
        operation.launch = operation.kernel ? launch_copy(&launch, &operation.kernel->code) : NULL;
        operation.known = operation.launch && attributes_of && (!node->ctx || node->ctx == context);
    } else if (parameters && type == CU_GRAPH_NODE_TYPE_MEMCPY) {
        operation.copy = malloc(sizeof *operation.copy);
        operation.known =
            operation.copy && memcpy(operation.copy, parameters, sizeof(CUDA_MEMCPY3D));
    } else if (parameters && type == CU_GRAPH_NODE_TYPE_MEMSET) {
        operation.fill = *(const CUDA_MEMSET_NODE_PARAMS *)parameters;
        operation.known = operation.fill.height <= 1;
    }
    return operation;
}

bool operation_submit(const struct operation *operation, CUstream stream)
{
    const CUDA_MEMSET_NODE_PARAMS *fill = &operation->fill;
    if (operation->copy)
        return driver.cuMemcpy3DAsync_v2(operation->copy, stream) == CUDA_SUCCESS;
    if (operation->type != CU_GRAPH_NODE_TYPE_MEMSET)
        return true;
    return (fill->elementSize == 1
                ? driver.cuMemsetD8Async(fill->dst, fill->value, fill->width, stream)
            : fill->elementSize == 2
                ? driver.cuMemsetD16Async(fill->dst, fill->value, fill->width, stream)
                : driver.cuMemsetD32Async(fill->dst, fill->value, fill->width, stream)) ==
           CUDA_SUCCESS;
}

static bool is_set(CUgraphNode handle, int id, CUlaunchAttribute *attribute)
{
    static const char zeros[sizeof attribute->value];
    memset(attribute, 0, sizeof *attribute);
    attribute->id = id;
    return driver.cuGraphKernelNodeGetAttribute(handle, id, &attribute->value) == CUDA_SUCCESS &&
           memcmp(attribute->value.pad, zeros, sizeof zeros) != 0;
}

/* The attributes that are left out only bear on the order in which kernels are scheduled. */
static struct operation read_kernel(int ordinal, CUcontext context, CUgraphNode handle)
{
    static const int ids[] = {
        CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW, CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
        CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, ATTRIBUTE_PREFERRED_CLUSTER, ATTRIBUTE_CARVEOUT};
    CUlaunchAttribute attributes[sizeof ids / sizeof *ids], updatable;
    struct launch found = {.config.attrs = attributes};
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
        found.config.numAttrs += is_set(handle, ids[i], &attributes[found.config.numAttrs]);
    CUDA_KERNEL_NODE_PARAMS node = {0};
    bool read = driver.cuGraphKernelNodeGetParams_v2(handle, &node) == CUDA_SUCCESS;
    struct operation operation = operation_describe(ordinal, context, CU_GRAPH_NODE_TYPE_KERNEL,
                                                    read ? &node : NULL, &found);
    operation.known &= !is_set(handle, ATTRIBUTE_UPDATED_FROM_DEVICE, &updatable);
    return operation;
}

static struct operation read_operation(int ordinal, CUcontext context, CUgraphNode handle)
{
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_HOST;
    driver.cuGraphNodeGetType(handle, &type);
    if (type == CU_GRAPH_NODE_TYPE_KERNEL)
        return read_kernel(ordinal, context, handle);
    CUDA_MEMCPY3D copy = {0};
    CUDA_MEMSET_NODE_PARAMS fill = {0};
    const void *parameters = NULL;
    if (type == CU_GRAPH_NODE_TYPE_MEMCPY && !driver.cuGraphMemcpyNodeGetParams(handle, &copy))
        parameters = &copy;
    if (type == CU_GRAPH_NODE_TYPE_MEMSET && !driver.cuGraphMemsetNodeGetParams(handle, &fill))
        parameters = &fill;
    return operation_describe(ordinal, context, type, parameters, NULL);
}

/* The first version of this call fails for an edge with data, such as a programmatic one. */
static bool list_dependencies(CUgraphNode handle, CUgraphNode *found, uint64_t *data, size_t *count)
{
    return (driver.cuGraphNodeGetDependencies_v2
                ? driver.cuGraphNodeGetDependencies_v2(handle, found, data, count)
                : driver.cuGraphNodeGetDependencies(handle, found, count)) == CUDA_SUCCESS;
}

static bool read_edges(struct graph *graph, struct node *node, CUgraphNode handle,
                       const struct map *nodes_by_handle)
{
    size_t count = 0;
    if (!list_dependencies(handle, NULL, NULL, &count) || !count)
        return !count;
    node->after = calloc(count, sizeof *node->after);
    CUgraphNode *found = calloc(count, sizeof(CUgraphNode) + sizeof(uint64_t));
    uint64_t *data = found ? (uint64_t *)(found + count) : NULL;
    bool read = node->after && found && list_dependencies(handle, found, data, &count);
    for (size_t i = 0; read && i < count; i++) {
        const struct node *other = map_get(nodes_by_handle, (uintptr_t)found[i]);
        read = other != NULL;
        node->after[node->after_count++] =
            (struct edge){read ? (size_t)(other - graph->nodes) : 0, data[i]};
    }
    free(found);
    return read;
}

/* Nodes are mostly listed in an order that will do, so that one sweep places them all. */
static bool sort(struct graph *graph)
{
    bool *placed = calloc(graph->count + 1, sizeof *placed);
    size_t count = 0;
    for (size_t before = SIZE_MAX; placed && count != before;) {
        before = count;
        for (size_t i = 0; i < graph->count; i++) {
            bool ready = !placed[i];
            for (size_t edge = 0; ready && edge < graph->nodes[i].after_count; edge++)
                ready = placed[graph->nodes[i].after[edge].from];
            if (ready)
                placed[graph->order[count++] = i] = true;
        }
    }
    free(placed);
    return count == graph->count;
}

static struct graph *copy(int ordinal, CUcontext context, CUgraph source, int nesting)
{
    size_t count = 0;
    if (nesting == MAX_NESTING || driver.cuGraphGetNodes(source, NULL, &count) != CUDA_SUCCESS)
        return NULL;
    struct graph *graph = calloc(1, sizeof *graph + count * (sizeof(struct node) + sizeof(size_t)));
    CUgraphNode *handles = calloc(count + 1, sizeof(CUgraphNode));
    struct map nodes_by_handle = {0};
    bool read = graph && handles && (!count || !driver.cuGraphGetNodes(source, handles, &count));
    if (read)
        *graph = (struct graph){count, (size_t *)(graph->nodes + count)};
    for (size_t i = 0; read && i < count; i++)
        read = map_put(&nodes_by_handle, (uintptr_t)handles[i], &graph->nodes[i]);
    for (size_t i = 0; read && i < count; i++) {
        struct node *node = &graph->nodes[i];
        CUgraph child;
        node->id = graph_node_id(handles[i]);
        node->captured_at = captured_ranges_of(node->id);
        node->operation = read_operation(ordinal, context, handles[i]);
        if (node->operation.type == CU_GRAPH_NODE_TYPE_GRAPH &&
            driver.cuGraphChildGraphNodeGetGraph(handles[i], &child) == CUDA_SUCCESS)
            node->child = copy(ordinal, context, child, nesting + 1);
        read = read_edges(graph, node, handles[i], &nodes_by_handle);
    }
    map_clear(&nodes_by_handle, NULL);
    free(handles);
    if (read && sort(graph))
        return graph;
    graph_free(graph);
    return NULL;
}

struct graph *graph_copy(int ordinal, CUcontext context, CUgraph source)
{
    return source ? copy(ordinal, context, source, 0) : NULL;
}

void node_update(struct node *node, struct operation operation)
{
    free(node->operation.launch);
    free(node->operation.copy);
    node->operation = operation;
    node->updated = true;
}

void graph_free(struct graph *graph)
{
    for (size_t i = 0; graph && i < graph->count; i++) {
        node_update(&graph->nodes[i], (struct operation){0});
        graph_free(graph->nodes[i].child);
        free(graph->nodes[i].after);
    }
    free(graph);
}

bool graph_each(struct graph *graph, bool (*visit)(struct node *, void *), void *argument)
{
    for (size_t i = 0; i < graph->count; i++) {
        struct node *node = &graph->nodes[graph->order[i]];
        if (!(node->child ? graph_each(node->child, visit, argument) : visit(node, argument)))
            return false;
    }
    return true;
}

static struct node *find(struct graph *graph, uint64_t id)
{
    /* Nodes are usually asked for in order, so the search starts where the last one ended. */
    static _Thread_local size_t last;
    for (size_t i = 0, start = last; i < graph->count; i++) {
        size_t place = (start + i) % graph->count;
        struct node *node = &graph->nodes[place];
        if (node->id == id || (node->child && (node = find(node->child, id)))) {
            last = place;
            return node;
        }
    }
    return NULL;
}

struct node *graph_find(struct graph *graph, CUgraphNode handle)
{
    uint64_t id = graph_node_id(handle);
    return id ? find(graph, id) : NULL;
}

void graph_note_creation(CUgraphNode handle, bool is_captured)
{
    struct position position = is_captured ? ranges_position() : (struct position){0};
    position.range = ranges_with_origin(position.range, origins_of_node());
    if (position.range)
        captured_ranges_note(graph_node_id(handle), position);
}

void graph_note_clone(struct graph *graph, CUgraphNode original, CUgraphNode clone)
{
    if (!graph) {
        captured_ranges_note(graph_node_id(clone), captured_ranges_of(graph_node_id(original)));
        return;
    }
    struct node *node = graph_find(graph, original);
    if ((uintptr_t)node - (uintptr_t)graph->nodes < graph->count * sizeof *node)
        node->run_id = graph_node_id(clone);
}

/* The driver pairs nodes by their edges. With the same edges, that is by their places. */
static bool have_same_edges(const struct graph *one, const struct graph *other)
{
    bool same = one->count == other->count;
    for (size_t i = 0; same && i < one->count; i++) {
        const struct node *ours = &one->nodes[i], *theirs = &other->nodes[i];
        same = ours->operation.type == theirs->operation.type &&
               ours->after_count == theirs->after_count &&
               (!ours->after ||
                !memcmp(ours->after, theirs->after, ours->after_count * sizeof(struct edge)));
    }
    return same;
}

void graph_update(struct graph *graph, struct graph *newer)
{
    bool paired = newer && have_same_edges(graph, newer);
    for (size_t i = 0; i < graph->count; i++) {
        struct node *node = &graph->nodes[i], unknown = {.operation.type = node->operation.type};
        struct node *other = paired ? &newer->nodes[i] : &unknown;
        node_update(node, other->operation);
        node->captured_at = other->captured_at;
        other->operation = (struct operation){0};
        if (node->child) {
            graph_update(node->child, other->child);
            other->child = NULL;
        }
    }
    graph_free(newer);
}
/* NOLINTEND(misc-no-recursion) */
