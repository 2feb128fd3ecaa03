/* The program's executable graphs, and the cell of each kernel node. Under the collector's lock.
 */
#ifndef ROOF_COLLECTOR_EXECUTABLES_H
#define ROOF_COLLECTOR_EXECUTABLES_H

#include "collector/launches/stand_in.h"
#include "collector/program/graph.h"

/* What a graph's enabled nodes show. */
struct graph_facts {
    size_t kernels;
    bool has_copies, has_bodies, may_wait;
    bool is_known;  /* in full, so that it can run node by node */
    bool is_listed; /* its kernel nodes are known, so their launches need no records */
    const struct kernel *launcher;
};

struct executable {
    struct graph *graph;
    uint64_t serial;
    bool is_stale; /* it may have changed in a way that roof did not follow */
    struct stand_in stand_in;

    /* As its latest launch left it. While it is settled, one at the same position needs no look at
     * the nodes first. */
    struct graph_facts facts;
    struct position launched_at;
    bool is_settled, needs_timing;

    struct executable *next_retired;
    double retired_at;
};

/* It takes the graph over. Either may be NULL. */
void executables_add(CUgraphExec handle, struct graph *graph);
struct executable *executables_find(CUgraphExec handle);
/* The same for one that is about to be changed. */
struct executable *executables_change(CUgraphExec handle);
void executables_remove(CUgraphExec handle);
/* Calls were not followed for a while, so any handle may stand for another graph. */
void executables_forget(void);

/* Makes its nodes known by their `rebuilt_id`, or no longer. */
void executables_index_rebuilt(struct executable *executable, bool known);

/* The node's cell for the launch with this correlation id; NULL if it gets no row. */
struct cell *executables_cell_now(struct gpu *gpu, struct node *node, struct position position,
                                  uint32_t correlation);

struct node_record {
    uint64_t serial, node_id;
    uint32_t correlation;
    const char *symbol;
    struct geometry geometry;
};

/* False if the record is of no known node. Otherwise `cell` is as above. */
bool executables_cell_of_record(struct gpu *gpu, const struct node_record *record,
                                struct position position, struct cell **cell);

#endif
