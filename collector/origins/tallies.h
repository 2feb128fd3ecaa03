/* How many of each cell's launches had each origin. Safe from any thread. */
#ifndef ROOF_COLLECTOR_TALLIES_H
#define ROOF_COLLECTOR_TALLIES_H

#include <stdatomic.h>

#include "collector/origins/origin.h"
#include "collector/profile/group.h"

struct tally {
    const struct cell *cell;
    const struct launch_origin *origin;
    const struct tally *next; /* of the same cell */
    _Atomic int64_t launches;
};

/* Counts the launches of all tallies. */
extern _Atomic uint64_t tallies_clock;

/* Threads that come at once may share a tick. */
static inline void tally_add(struct tally *tally)
{
    uint64_t now = atomic_load_explicit(&tallies_clock, memory_order_relaxed) + 1;
    atomic_store_explicit(&tallies_clock, now, memory_order_relaxed);
    atomic_fetch_add_explicit(&tally->launches, 1, memory_order_relaxed);
}

/* NULL if there is none and `make` is false, or there is no room for it. */
struct tally *tally_of(const struct cell *cell, const struct launch_origin *origin, bool make);
/* The first of a cell's tallies, or NULL. */
const struct tally *tallies_of_cell(const struct group *group, const struct range *range);
/* As the cells are emptied. */
void tallies_restart(void);

#endif
