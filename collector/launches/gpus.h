/* The GPUs and contexts that the program uses, with all that roof keeps for each. */
#ifndef ROOF_COLLECTOR_GPUS_H
#define ROOF_COLLECTOR_GPUS_H

#include <stdatomic.h>

#include "collector/policy/demand.h"
#include "collector/sources/counters.h"

/* The device never changes. The rest is under the collector's lock. */
struct gpu {
    struct gpu *next;
    struct device device;
    struct profile profile;
    struct survey survey;
    struct counters counters;

    uint64_t launches;                               /* of kernels and of graphs */
    double spent, spent_on_replays, spent_on_causes; /* seconds */
    bool out_of_budget;

    /* Only the thread that writes the rows uses this. */
    struct {
        unsigned count, throttled;
        double sum_mhz;
        uint64_t mark_at_last;
    } clock;
};

struct context {
    struct context *next;
    CUcontext handle;
    struct gpu *gpu;
    atomic_bool ended;
    bool forgotten, has_unseen_work;
    CUgraphExec empty_graph; /* see node_by_node.h */
};

/* They are added at the front and live as long as the process, so the list needs no lock. */
extern struct gpu *_Atomic gpus;

/* NULL if it is not in use. */
struct gpu *gpu_find(CUdevice ordinal);

/* Without the lock. These add what is new, and return NULL on failure. */
struct gpu *gpu_add(CUdevice ordinal);
struct context *context_find(CUcontext handle);

/* For the driver's own callbacks, in which no lock may be taken. With NULL, all count as ended. */
void contexts_note_start(void);
void contexts_note_end(CUcontext handle);
/* Without the lock: drops what was kept for the contexts that have ended. */
void contexts_forget_ended(void);

/* Under the lock. */
void context_note_launch(struct context *context);
/* Launches were not followed for a while. */
void contexts_note_gap(void);
/* Forgets the launches so far, and what counting has cost. The counts stay. */
void gpu_restart(struct gpu *gpu);
void gpu_mark_now(struct gpu *gpu);

#endif
