#include "collector/launches/graph_order.h"

#include <stdlib.h>
#include <string.h>

#define UNRANKED SIZE_MAX

/* The only root, or the only node after `before`. NULL if there are more or none. */
static CUgraphNode only_next(CUgraph source, CUgraphNode before)
{
    CUgraphNode next[2] = {0};
    size_t count = 2;
    CUresult result = before ? driver.cuGraphNodeGetDependentNodes(before, next, &count)
                             : driver.cuGraphGetRootNodes(source, next, &count);
    return result == CUDA_SUCCESS && count == 1 ? next[0] : NULL;
}

bool graph_order_sort_chain(CUgraph source, CUgraphNode *handles, size_t count)
{
    CUgraphNode *chain = calloc(count + 1, sizeof(CUgraphNode)), node = NULL;
    size_t length = 0;
    while (chain && length < count && (node = only_next(source, node)))
        chain[length++] = node;
    bool whole = chain && length == count;
    if (whole)
        memcpy(handles, chain, count * sizeof(CUgraphNode));
    free(chain);
    return whole;
}

/* The nodes of child graphs run under ids that no callback announces. */
static struct node *node_of(struct graph *graph, struct node_run run)
{
    for (struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        if (node->rank == UNRANKED && graphs_latest_group(node) == run.group &&
            (node->in_child || node_has_id(node, run.id)))
            return node;
    }
    return NULL;
}

bool graph_order_learn(struct graph *graph, const struct node_run *runs, size_t count)
{
    for (size_t i = 0; i < graph->node_count; i++)
        graph->nodes[i].rank = UNRANKED;
    size_t ranked = 0;
    for (struct node *node; ranked < count && (node = node_of(graph, runs[ranked]));)
        node->rank = ranked++;
    graph->order_known = ranked == graph->node_count;
    return graph->order_known;
}

void graph_order_groups(const struct graph *graph, struct group **groups)
{
    for (size_t i = 0; i < graph->node_count; i++)
        groups[graph->nodes[i].rank] = graphs_latest_group(&graph->nodes[i]);
}
