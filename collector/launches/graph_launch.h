/* One launch of a graph, from the call's entry to its exit on the same thread, without the lock. */
#ifndef ROOF_COLLECTOR_GRAPH_LAUNCH_H
#define ROOF_COLLECTOR_GRAPH_LAUNCH_H

#include "collector/program/launch.h"

/* `handle` is the call's own parameter. With NULL, only records will tell about the kernels. */
void graph_launch_enter(CUgraphExec *handle, struct queue queue, uint32_t correlation);
void graph_launch_exit(bool launched);

#endif
