/* Sorts one device's launches into groups. Nothing here calls CUDA. */
#ifndef ROOF_COLLECTOR_GROUPING_H
#define ROOF_COLLECTOR_GROUPING_H

#include "collector/base/map.h"
#include "collector/profile/group.h"

#define MAX_ARGUMENT_BYTES 4096
#define MAX_GROUPS_OF_FUNCTION 512
#define MAX_GROUPS 8192
#define MAX_CELLS 32768
#define RECENT_LAUNCHES 8192

/* A launch's arguments, laid out as the kernel gets them, with zeros in the gaps. */
struct arguments {
    size_t count;
    uint64_t words[MAX_ARGUMENT_BYTES / sizeof(uint64_t)];
};

struct grouping {
    bool (*is_address)(uint64_t word); /* asked about words of more than 32 bits */
    bool (*is_in_heap)(uint64_t word); /* and this about the others */
    struct map groups_by_key, cells_by_key;
    struct group *groups;
    size_t group_count;
    double timed_ns; /* of all groups */
    /* Most launches repeat to the byte, and are found here with no search for addresses. */
    struct recent_launch {
        uint64_t key;
        struct group *group;
    } recent[RECENT_LAUNCHES];
};

/* Finds or makes the group. It may overwrite the addresses in `arguments`. NULL if memory runs out.
 */
struct group *grouping_find(struct grouping *grouping, struct function *function,
                            const struct geometry *geometry, struct arguments *arguments);

/* Past MAX_CELLS, new ranges give way to `overflow`. */
struct cell *grouping_cell(struct grouping *grouping, struct group *group, struct range *range,
                           struct range *overflow);

#endif
