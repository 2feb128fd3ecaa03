/*
 * The order in which a graph's kernels run while they are counted. Ranges come in that order and
 * have no names, and a counted launch has no records that could tell it.
 */
#ifndef ROOF_COLLECTOR_GRAPH_ORDER_H
#define ROOF_COLLECTOR_GRAPH_ORDER_H

#include "collector/program/graphs.h"

/* A kernel of one launch, as its record describes it. */
struct node_run {
    uint64_t id;
    struct group *group;
};

/* If the graph's `count` nodes form one chain, puts `handles` in its order and returns true. */
bool graph_order_sort_chain(CUgraph source, CUgraphNode *handles, size_t count);

/*
 * A graph that was instantiated for counting lists its records in that order at every launch. This
 * takes it from one such list, and returns whether each node was in it once.
 */
bool graph_order_learn(struct graph *graph, const struct node_run *runs, size_t count);

/* Fills in one group for each node. The order must be known. */
void graph_order_groups(const struct graph *graph, struct group **groups);

#endif
