/*
 * CUPTI's profiler can't count a graph's nodes, and trying can kill the context. So where the
 * policy wants one of them, roof launches all nodes itself, one by one, and hands the driver an
 * empty graph. Without the lock.
 */
#ifndef ROOF_COLLECTOR_NODE_BY_NODE_H
#define ROOF_COLLECTOR_NODE_BY_NODE_H

#include "collector/launches/executables.h"

/* One launch of a graph. */
struct graph_call {
    struct context *context;
    struct queue queue;
    struct position position;
    uint32_t correlation;
    struct executable *executable;
};

/* Under the lock. NULL for a node that gets no row. */
struct cell *graph_call_cell(const struct graph_call *call, struct node *node);
struct launch graph_call_launch(const struct graph_call *call, const struct node *node);

/* For the sake of the `wanted` group. If it returns true, it has replaced the call's `handle`. */
bool node_by_node_run(struct graph_call *call, struct group *wanted, CUgraphExec *handle);

/* For the entry of a graph's launch that roof makes itself. */
void node_by_node_enter_own(CUgraphExec *handle);

/* Whether the driver launches another graph if a callback names one. While no pass is open. */
bool node_by_node_can_replace(struct context *context, CUstream stream);

#endif
