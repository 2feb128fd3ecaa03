/* roof's own copy of a graph: each node with its operation and its edges. It needs no lock. */
#ifndef ROOF_COLLECTOR_GRAPH_H
#define ROOF_COLLECTOR_GRAPH_H

#include "collector/program/kernel.h"
#include "collector/program/ranges.h"

#define NODE_TYPE_CONDITIONAL 13

struct operation {
    CUgraphNodeType type;
    bool known; /* in full, so that roof can run it outside the graph */
    struct kernel *kernel;
    struct launch *launch; /* NULL, like the kernel, where the driver does not tell */
    bool has_no_function;  /* the launch's handle is a CUkernel */
    CUDA_MEMCPY3D *copy;
    CUDA_MEMSET_NODE_PARAMS fill;
};

struct edge {
    size_t from;   /* the place of the node that it depends on */
    uint64_t data; /* a CUgraphEdgeData */
};

struct node {
    /* CUPTI's ids, or 0 while unknown: in the graph that was instantiated, in its records, and in
     * the records of a graph that was rebuilt from this copy. */
    uint64_t id, run_id, rebuilt_id;
    struct operation operation;
    struct position captured_at;
    struct graph *child;
    bool disabled, updated;
    struct edge *after;
    size_t after_count;
    struct node_groups *groups; /* see launches/executables.c */
};

struct graph {
    size_t count;
    size_t *order; /* the places of the nodes, each after those that it depends on */
    struct node nodes[];
};

/* NULL on failure. */
struct graph *graph_copy(int ordinal, CUcontext context, CUgraph source);
void graph_free(struct graph *graph);

/* Calls `visit` on each node but those for child graphs, in an order in which they can run. It
 * stops when that returns false, and returns whether it got through. */
bool graph_each(struct graph *graph, bool (*visit)(struct node *, void *), void *argument);

uint64_t graph_node_id(CUgraphNode handle);
struct node *graph_find(struct graph *graph, CUgraphNode handle);
/* The calling thread has made this node. Only a captured one keeps the thread's ranges. */
void graph_note_creation(CUgraphNode handle, bool is_captured);
/* The driver copies each node for a clone, and each of its own while it instantiates a graph. With
 * the first, `graph` is NULL. */
void graph_note_clone(struct graph *graph, CUgraphNode original, CUgraphNode clone);

/* `parameters` are those that the driver takes for a node of that type; with NULL it is unknown. */
struct operation operation_describe(int ordinal, CUcontext context, CUgraphNodeType type,
                                    const void *parameters, const struct launch *attributes_of);
/* Gives the node a new operation, or a graph those of a newer one, which this frees. */
void node_update(struct node *node, struct operation operation);
void graph_update(struct graph *graph, struct graph *newer);

/* For an operation that is known and launches no kernel. */
bool operation_submit(const struct operation *operation, CUstream stream);

#endif
