/*
 * One launch of a graph, from the call's entry to its exit on the same thread, without the lock.
 *
 * CUPTI's profiler can't count a graph's nodes, and trying can kill the context. So where the
 * policy wants one of them, roof launches all nodes itself, one by one, and hands the driver an
 * empty graph.
 */
#ifndef ROOF_COLLECTOR_GRAPH_LAUNCH_H
#define ROOF_COLLECTOR_GRAPH_LAUNCH_H

#include "collector/program/launch.h"

/* `handle` is the call's own parameter. With NULL, only records will tell about the kernels. */
void graph_launch_enter(CUgraphExec *handle, struct queue queue, uint32_t correlation);
void graph_launch_exit(bool launched);

/* For the entry of a launch that roof makes itself. */
void graph_launch_enter_own(CUgraphExec *handle);

#endif
