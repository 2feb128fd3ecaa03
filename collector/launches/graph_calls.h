/* Instantiating and launching a graph, each from the call's entry to its exit on the same thread.
 */
#ifndef ROOF_COLLECTOR_GRAPH_CALLS_H
#define ROOF_COLLECTOR_GRAPH_CALLS_H

#include "collector/program/launch.h"

void instantiation_enter(CUcontext context, CUgraph source);
void instantiation_note_clone(CUgraphNode original, CUgraphNode clone);
/* `executable` is NULL if the call failed. */
void instantiation_exit(CUgraphExec executable);

/* With NULL, a launch of kernels that only their records will tell about. */
void graph_launch_enter(CUgraphExec executable, struct queue queue, uint32_t correlation);
void graph_launch_exit(bool launched);

#endif
