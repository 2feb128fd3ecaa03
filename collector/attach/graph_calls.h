#ifndef ROOF_COLLECTOR_GRAPH_CALLS_H
#define ROOF_COLLECTOR_GRAPH_CALLS_H

#include "collector/base/libraries.h"

/* The driver has copied a node, maybe for the graph that this thread instantiates. */
void graph_calls_note_creation(CUgraphNode node);
void graph_calls_note_clone(CUgraphNode original, CUgraphNode clone);

#endif
