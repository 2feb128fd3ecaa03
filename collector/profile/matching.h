/* Finds counted groups that a group without counts of its own can stand on. */
#ifndef ROOF_COLLECTOR_MATCHING_H
#define ROOF_COLLECTOR_MATCHING_H

#include "collector/profile/tally.h"

/* Below this a duration says little about the work done. */
#define SHORT_KERNEL_NS 5000

struct match {
    const struct group *group; /* NULL if there is none */
    double scale;              /* for its counts, where the two differ in size */
    double gap;                /* how much they differ, as a share */
};

/* Whether the kernel's arguments are known to change without changing its work much. */
bool matching_is_plausible(const struct function *function);

/* Whether the group may stand on another at all: for some kernels equal durations prove nothing. */
bool matching_is_allowed(const struct group *group);

/*
 * The nearest group of the same kernel that has all it needs of these passes, if it is near in grid
 * and duration. A short-lived group sees only some passes, so each kind may have another source.
 */
struct match matching_find(const struct plan *plan, const struct group *group, uint64_t passes);

/* Whether the group has these passes itself, or a match that has. */
bool matching_covers(const struct plan *plan, const struct group *group, uint64_t passes);

/* The typical duration of its free launches, else of a counted one, else of its siblings, else NaN.
 */
double group_duration(const struct plan *plan, const struct group *group);

/* Whether the group has a sample of each of these passes that it needs. */
bool group_has(const struct plan *plan, const struct group *group, uint64_t passes);

/* The timed nanoseconds of the group, and of the recent ones that its counts could stand for. */
double matching_time_alike(const struct plan *plan, const struct group *group);

#endif
