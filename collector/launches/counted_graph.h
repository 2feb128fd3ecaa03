/*
 * Hardware passes on the nodes of a graph. CUPTI gives each node a range only if counting was on
 * while the graph was instantiated, and passes that patch code give nothing for nodes.
 * All of this is under the collector's lock, which is kept until the call that ends a step.
 */
#ifndef ROOF_COLLECTOR_COUNTED_GRAPH_H
#define ROOF_COLLECTOR_COUNTED_GRAPH_H

#include "collector/program/graphs.h"
#include "collector/program/ranges.h"
#include "collector/sources/counting.h"

bool counted_graph_may_wait(const struct graph *graph);

/* Around the instantiation of a graph whose nodes lack counts. */
bool counted_graph_prepare(struct graph *graph, CUcontext context);
void counted_graph_prepared(struct graph *graph);

enum graph_launch {
    GRAPH_LEFT_ALONE,
    GRAPH_REHEARSED, /* It is waited for, since its records tell the order of the nodes. */
    GRAPH_COUNTED,   /* It has no records. */
};

/* Before a launch, and after one that is not left alone. */
enum graph_launch counted_graph_begin(struct graph *graph, struct queue queue);
void counted_graph_rehearsed(struct graph *graph, uint32_t correlation, bool launched);
void counted_graph_end(struct graph *graph, struct range *range, bool launched);

#endif
