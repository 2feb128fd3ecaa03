/* How many samples each group should have of each pass. The scheduler decides when it gets them. */
#ifndef ROOF_COLLECTOR_NEEDS_H
#define ROOF_COLLECTOR_NEEDS_H

#include "collector/policy/scheduler.h"

/* Whether the program has so many groups that its counting has to be rationed. */
bool needs_program_is_large(const struct scheduler *scheduler);

/* Looks at the group's durations afresh, and returns whether it wants any pass. */
bool needs_review(const struct scheduler *scheduler, struct group *group);

/* The passes that it wants, as of the last review. */
uint64_t needs_passes(const struct scheduler *scheduler, const struct group *group);

/* Whether it has a sample of one of these passes, or awaits one from the open window. */
bool needs_met_soon(const struct plan *plan, const struct group *group, uint64_t passes);

/* The same for several of its siblings; with no passes, whether it has several. */
bool needs_met_by_siblings(const struct scheduler *scheduler, const struct group *group,
                           uint64_t passes);

double needs_share_of_time(const struct scheduler *scheduler, const struct group *group);

/* The share of GPU time in groups that still run, and have no source for these passes. */
double needs_share_without(const struct scheduler *scheduler, uint64_t passes);

#endif
