/* The kernel nodes of executable graphs, and the group of each. Under the collector's lock. */
#ifndef ROOF_COLLECTOR_GRAPHS_H
#define ROOF_COLLECTOR_GRAPHS_H

#include "collector/program/device.h"
#include "collector/program/launch.h"

struct node {
    uint64_t id, clone_id;  /* in the graph that was instantiated, and in the executable one */
    struct node_work *work; /* the latest first */
    size_t rank;            /* see graph_order.h */
    bool in_child;
};

static inline bool node_has_id(const struct node *node, uint64_t id)
{
    return node->id == id || node->clone_id == id;
}

struct graph {
    struct device *device;
    struct node *nodes;
    size_t node_count;

    bool has_opaque_nodes; /* such as host functions, which may wait */
    bool countable, order_known;
    uint64_t launches;
    struct graph *next_retired;
    double retired_at;
};

/* NULL on failure. */
struct graph *graphs_describe(CUcontext context, CUgraph source);

/* While the driver instantiates the graph it copies each node. This needs no lock. */
void graphs_note_clone(struct graph *graph, CUgraphNode original, CUgraphNode clone);

/* Keeps the graph under its executable's handle, or with NULL frees it. */
void graphs_add(CUgraphExec executable, struct graph *graph);
struct graph *graphs_find(CUgraphExec executable);
void graphs_remove(CUgraphExec executable);

/* Changes count for the launches after this call's correlation id. */
void graphs_update(CUgraphExec executable, CUcontext context, CUgraph source, uint32_t correlation);
void graphs_update_node(CUgraphExec executable, CUcontext context, CUgraphNode handle,
                        const CUDA_KERNEL_NODE_PARAMS *parameters, uint32_t correlation);
/* Once the program turns nodes on and off, only the records tell which of them ran. */
void graphs_note_switching(CUgraphExec executable);

/* NULL where the kernel is not known. */
struct group *graphs_latest_group(const struct node *node);
struct group *graphs_group_of_node(uint64_t id, uint32_t correlation);

#endif
