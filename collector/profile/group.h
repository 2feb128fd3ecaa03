/*
 * What was learnt about one GPU's launches. A group is the launches of one kernel with the same
 * geometry and arguments, and a cell is those of them in one NVTX range. Only the files in this
 * folder write these structs, under the collector's lock. They live as long as the process.
 */
#ifndef ROOF_COLLECTOR_GROUP_H
#define ROOF_COLLECTOR_GROUP_H

#include "collector/base/map.h"
#include "collector/profile/durations.h"
#include "collector/profile/steps.h"
#include "collector/program/kernel.h"

#define RECENT_LAUNCHES 8192

/* How the durations of successive launches follow one another. */
struct history {
    double latest_ns; /* 0 before the first */
    uint64_t timed, jumps;
    struct sample *followed;     /* the samples whose later launches are being added up */
    uint64_t asked_since_sample; /* timings, whose records may still be on their way */
};

/* All groups of one kernel. */
struct family {
    struct family *next;
    struct kernel *kernel;
    struct group *groups;
    size_t group_count;
    struct sample *samples;
    struct word_history *words; /* see grouping.c */
    size_t word_count;
    bool coarsened; /* some argument has taken so many values that groups hold similar ones */
};

struct group {
    struct group *next, *next_in_family;
    struct family *family;
    struct geometry geometry;
    uint64_t exact_key;
    bool mixed, mixed_grids; /* its launches had similar arguments, not the same; or grids */
    bool in_graph;
    bool unseen; /* it stands for the time of kernels that have no records */

    /* On the launch clock, which advances by one with each launch on the GPU. */
    uint64_t launches, last_seen, longest_gap;

    struct durations durations;
    double ns_before_focus; /* of their sum */
    uint64_t overlapped;
    struct history history;
    struct history *siblings; /* of all the kernel's groups with this geometry */
    struct sample *samples;
    unsigned revision; /* changes with each new kind of duration and each sample */
    struct cell *cells, *latest_cell;

    struct demand *demand; /* the policy's own */
};

struct cell {
    struct cell *next;
    struct group *group;
    struct range *range;
    uint64_t launches, timed, timings_asked, timings_skipped;
    struct durations durations; /* in which timed launches stand for untimed ones too */
    uint64_t unrepresented;     /* untimed launches that are not in it yet */
    double seen_ns;             /* of an unseen group: the part of its time that has other rows */
    uint64_t in_loop[LOOPS], steady_launches; /* see steps.h */
};

/* What the GPU was busy with. Times are CUPTI's timestamps. */
struct timeline {
    uint64_t began_ns, ended_ns;
    double busy_ns, summed_ns; /* of timed kernels: with overlaps taken once, and as they come */
    double copy_ns;
    /* The timed kernel that ends last. */
    uint64_t last_start, last_end;
    uint32_t last_stream;
    struct group *last_group;
};

struct profile {
    struct family *families;
    struct group *groups;
    size_t group_count, groups_before_focus;
    double timed_ns, all_ns; /* of the timed launches, and of all that they stand for */
    bool shares_gpu;         /* with another process, whose time slices lengthen kernels */
    struct timeline timeline;
    struct steps steps;

    uint64_t now, last_new_kernel;
    unsigned returned_groups; /* since the program's latest stage began */

    bool (*is_address)(uint64_t word); /* asked about words of more than 32 bits */
    bool (*is_in_heap)(uint64_t word); /* and this about the others */
    struct map groups_by_key, cells_by_key, siblings_by_key;
    /* Most launches repeat to the byte, and are found here with no search for addresses. */
    struct recent_launch {
        uint64_t key;
        struct group *group;
    } recent[RECENT_LAUNCHES];
};

static inline double geometry_blocks(const struct geometry *geometry)
{
    return (double)geometry->grid[0] * geometry->grid[1] * geometry->grid[2];
}

static inline struct kernel *kernel_of(const struct group *group)
{
    return group->family->kernel;
}

#endif
