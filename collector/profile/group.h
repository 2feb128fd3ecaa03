/* Kernels, the groups of their launches that do the same work, and each group's share of a range.
 */
#ifndef ROOF_COLLECTOR_GROUP_H
#define ROOF_COLLECTOR_GROUP_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "collector/code/cubin.h"
#include "collector/profile/durations.h"

struct geometry {
    uint32_t grid[3], block[3];
    uint32_t shared_bytes;
};

static inline uint64_t geometry_blocks(const struct geometry *geometry)
{
    return (uint64_t)geometry->grid[0] * geometry->grid[1] * geometry->grid[2];
}

static inline bool geometry_equal(const struct geometry *one, const struct geometry *other)
{
    return memcmp(one, other, sizeof *one) == 0;
}

/* Whether a kernel can need a later launch, or the host, in order to end. */
enum waiting {
    WAITS_NEVER,
    WAITS_UNPROVEN, /* it polls, and is watched until it is seen to end by itself */
    WAITS_ON_OTHERS,
};

/* One kernel on one device. */
struct function {
    char *symbol, *name;
    bool selected; /* by the name filters */
    struct kernel_code code;
    bool from_library; /* one whose kernels are known to keep to their arguments and to end */
    enum waiting waiting;
    unsigned ended_alone, ended_in_company;

    /* Tensor passes that were taken on some launch of it, and those that showed work. */
    uint64_t tensor_passes_tried, tensor_passes_used;

    struct word_history *history; /* see grouping.c */
    size_t history_count;
    bool coarsened;
    unsigned duplicates; /* groups that turned out to do exactly the work of an earlier one */
    struct group *groups, *tallied_groups;
    size_t group_count;
};

/* Why a launch that was wanted was not counted. */
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_WAITS,
    OBSTACLE_HOST_MEMORY,
    OBSTACLE_SIDE_EFFECTS,
    OBSTACLE_BUDGET,
    OBSTACLE_BUSY,
    OBSTACLE_UNCOUNTABLE,
};

struct group {
    struct group *next, *next_of_function, *next_tallied;
    struct function *function;
    struct geometry geometry;
    uint64_t exact_key;
    bool mixed;       /* its launches had similar arguments, not the same */
    bool mixed_grids; /* and not one grid either */
    bool in_graph, in_child_graph;

    /* Launches outside graphs. The clock is the device's count of such launches. */
    uint64_t launches, last_seen, longest_gap;
    bool returned; /* it came back after another group's launch */

    struct durations durations;
    uint64_t overlapped;
    double counted_ns; /* of a launch under a hardware pass, for want of better */

    struct tally *tally;
    uint64_t settled_until; /* no pass is wanted before this many launches */
    uint64_t borrowed_passes;
    unsigned failed_windows;
    enum obstacle obstacle;

    struct cell *cells, *latest_cell;
};

/* Two groups of one kernel that differ only in their arguments. */
static inline bool groups_are_siblings(const struct group *one, const struct group *other)
{
    return one != other && geometry_equal(&one->geometry, &other->geometry);
}

/* The launches of one group inside one NVTX range. */
struct cell {
    struct cell *next;
    struct group *group;
    struct range *range;
    uint64_t launches, timings_asked, timings_skipped;
    struct durations durations;
};

#endif
