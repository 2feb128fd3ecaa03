/* Graphs of kernels and of other graphs. Nodes run in the order in which they were added. */
#ifndef SIM_GRAPHS_H
#define SIM_GRAPHS_H

#include "tests/sim/driver/driver.h"

#define MAX_NODES 256

struct CUgraphNode_st {
    struct launch launch; /* with the node's id */
    CUgraph owner, child;
    CUgraphNode before; /* the one that it depends on, if any */
    bool disabled;
    void *parameters[sizeof(struct arguments) / sizeof(uint64_t)];
};

struct CUgraph_st {
    struct CUgraph_st *older;
    size_t count;
    struct CUgraphNode_st nodes[MAX_NODES];
};

#pragma GCC visibility push(hidden)

/* Under the lock. */
uint64_t node_new_id(void);

/* Without it. */
struct launch launch_of_node(const CUDA_KERNEL_NODE_PARAMS *node);

#pragma GCC visibility pop

#endif
