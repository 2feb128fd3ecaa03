/* Makes an executable graph from roof's own copy of one. */
#ifndef ROOF_COLLECTOR_REBUILD_H
#define ROOF_COLLECTOR_REBUILD_H

#include "collector/program/graph.h"

/* For a graph whose operations are all known, and none disabled. It sets each kernel node's
 * `rebuilt_id`. NULL on failure. */
CUgraphExec rebuild_graph(struct graph *graph, CUcontext context);

/* For the driver's copy of a node. Returns whether this thread is rebuilding a graph. */
bool rebuild_note_clone(CUgraphNode original, CUgraphNode clone);

#endif
