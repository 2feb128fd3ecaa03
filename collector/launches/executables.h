/* The program's executable graphs, and the group of each kernel node. Under the collector's lock.
 */
#ifndef ROOF_COLLECTOR_EXECUTABLES_H
#define ROOF_COLLECTOR_EXECUTABLES_H

#include "collector/launches/gpus.h"
#include "collector/program/graph.h"

struct executable {
    struct graph *graph;
    uint64_t serial;
    bool is_stale; /* it may have changed in a way that roof did not follow */
    struct executable *next_retired;
    double retired_at;
};

/* It takes the graph over. Either may be NULL. */
void executables_add(CUgraphExec handle, struct graph *graph);
struct executable *executables_find(CUgraphExec handle);
void executables_remove(CUgraphExec handle);
/* Calls were not followed for a while, so any handle may stand for another graph. */
void executables_forget(void);

/* The node's group from the launch with this correlation id on; NULL if it is not known. */
struct group *executables_group_now(struct gpu *gpu, struct node *node, uint32_t correlation);

/* The group that a record belongs to, if it is known. */
struct group *executables_group_of_record(uint64_t serial, uint64_t node_id, uint32_t correlation,
                                          const char *symbol, const struct geometry *geometry);

#endif
