/* Decides which launches are counted, and for which pass. Nothing here calls CUDA. */
#ifndef ROOF_COLLECTOR_SCHEDULER_H
#define ROOF_COLLECTOR_SCHEDULER_H

#include "collector/profile/grouping.h"
#include "collector/profile/tally.h"

/* Times are on the launch clock, which advances by one with each launch on the device. */
struct scheduler {
    int mode;
    const struct plan *plan;
    struct grouping *grouping;
    uint64_t now, last_new_group, last_new_function;
    unsigned returned_groups;
    bool on_side_stream; /* the latest launch, in a program that also uses the default stream */
    bool thrifty;        /* only what rows need to be complete is still wanted */
    bool lavish;         /* counting has been cheap for the length of the run */

    int pass; /* the pass being taken, or -1 */
    uint64_t last_counted, last_restart, hold_limit;
    uint64_t hold_until[2]; /* for all groups that want the pass, and for those that lack it */
    uint64_t launches_of_pass[MAX_PASSES];
};

struct scheduler scheduler_make(int mode, struct grouping *grouping);

/* Every launch outside a graph passes through here first. */
void scheduler_observe(struct scheduler *scheduler, struct group *group);

/* Whether the group's latest launch might be counted. This is the steady path's only question. */
bool scheduler_interested(struct scheduler *scheduler, struct group *group);

/* Whether the launch should be replayed, if that is safe and there is time. */
bool scheduler_wants_replay(const struct scheduler *scheduler, const struct group *group);

/* The pass to take in place on this launch, or -1. */
int scheduler_choose(struct scheduler *scheduler, struct group *group);

/* Tells it that the launch is counted for that pass; -1 for a replay, or when counters are let go.
 */
void scheduler_counted(struct scheduler *scheduler, int pass);

#endif
