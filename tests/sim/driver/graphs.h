/* Graphs. Nodes run in the order in which they were added. */
#ifndef SIM_GRAPHS_H
#define SIM_GRAPHS_H

#include "tests/sim/driver/driver.h"

#define MAX_NODES 64
#define WHILE_NODE ((CUgraphNodeType)13)

struct CUgraphNode_st {
    struct launch launch; /* with the node's id */
    CUgraphNodeType type;
    CUgraph owner, child;
    unsigned rounds; /* of a while node */
    CUDA_MEMSET_NODE_PARAMS fill;
    CUDA_MEMCPY3D copy;
    CUgraphNode before; /* the one that it depends on, if any */
    bool disabled, is_updatable;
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
