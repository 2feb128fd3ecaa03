/* Adds launches and their times to a GPU's profile. */
#ifndef ROOF_COLLECTOR_PROFILE_H
#define ROOF_COLLECTOR_PROFILE_H

#include "collector/profile/group.h"

/* The group is about to be launched. This advances the launch clock. */
void profile_note_return(struct profile *profile, struct group *group);
/* Whether the program has shown that it repeats its launches. */
bool profile_loops(const struct profile *profile);

/* Empties the cells and the timeline. The groups keep their durations and samples. */
void profile_restart(struct profile *profile);
/* From here on a count is worth as much as if the program began now. */
void profile_focus(struct profile *profile);

enum timing {
    TIMING_ASKED,
    TIMING_SKIPPED,
    TIMING_SPOILT, /* by counting */
};

void profile_add_launch(struct profile *profile, struct cell *cell, enum timing timing,
                        bool in_graph);
void profile_take_back_launch(struct cell *cell);

/* For a launch that counting did not slow. */
void profile_add_duration(struct profile *profile, struct cell *cell, double nanoseconds);
/* A kernel ran from `start` to `end`. `group` is NULL if it has no row. */
void profile_add_run(struct profile *profile, struct group *group, uint32_t stream, uint64_t start,
                     uint64_t end);
void profile_add_copy(struct profile *profile, uint64_t start, uint64_t end);
/* For a launch with unseen kernels: its whole time, and the parts of it that records show. */
void profile_add_unseen_launch(struct cell *cell);
void profile_add_unseen_time(struct cell *cell, double whole_ns, double seen_ns);
/* Widens the run's span to this timestamp. */
void profile_mark(struct profile *profile, uint64_t timestamp);

/* Whether kernels of other streams have lengthened a good part of its launches. */
bool group_is_concurrent(const struct group *group);
/* Then, and beside another process, durations say little about the work that was done. */
bool group_is_disturbed(const struct profile *profile, const struct group *group);

bool history_jumps(const struct history *history);
/* The next launch's likely duration: that of its group's last, or else of steady siblings. Or NaN.
 */
double group_expected_ns(const struct group *group);

#endif
