#include "collector/profile/profile.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "collector/profile/samples.h"
#include "collector/thresholds.h"

/*
 * Untimed launches are shared among those whose records are on their way, and about this many later
 * ones. A mean over the timed launches alone would lean to the start of the run, where all are
 * timed.
 */
#define SPREAD_OVER 8

void profile_note_return(struct profile *profile, struct group *group)
{
    uint64_t now = ++profile->now, gap = now - group->last_seen;
    if (group->launches++ > 0) {
        profile->returned_groups += gap > 1 && group->longest_gap <= 1;
        group->longest_gap = gap > group->longest_gap ? gap : group->longest_gap;
    } else if (!group->next_in_family) {
        if (now - profile->last_new_kernel > LONGEST_PATIENCE)
            profile->returned_groups = 0;
        profile->last_new_kernel = now;
    }
    group->last_seen = now;
}

bool profile_loops(const struct profile *profile)
{
    return profile->returned_groups >= LOOP_EVIDENCE;
}

void profile_restart(struct profile *profile)
{
    for (struct group *group = profile->groups; group; group = group->next) {
        for (struct cell *cell = group->cells; cell; cell = cell->next) {
            free(cell->durations.buckets);
            *cell = (struct cell){.next = cell->next, .group = group, .range = cell->range};
        }
    }
    profile->timeline = (struct timeline){0};
    profile->timed_ns = 0;
    steps_restart(&profile->steps);
}

void profile_focus(struct profile *profile)
{
    for (struct group *group = profile->groups; group; group = group->next) {
        group->ns_before_focus = group->durations.sum_ns;
        group->revision++;
    }
    profile->groups_before_focus = profile->group_count;
    profile->all_ns = 0;
    profile->returned_groups = 0;
}

void profile_add_launch(struct profile *profile, struct cell *cell, enum timing timing,
                        bool in_graph)
{
    cell->launches++;
    cell->timings_asked += timing == TIMING_ASKED;
    cell->group->history.asked_since_sample += timing == TIMING_ASKED;
    cell->timings_skipped += timing == TIMING_SKIPPED;
    cell->unrepresented += timing != TIMING_ASKED;
    cell->group->in_graph |= in_graph;
    steps_add_launch(profile, cell,
                     timing == TIMING_SPOILT  ? SLOWED_BY_COUNTING
                     : timing == TIMING_ASKED ? SLOWED_BY_TIMING
                                              : SLOWED_LEAST);
}

void profile_take_back_launch(struct cell *cell)
{
    cell->launches--;
    cell->unrepresented -= cell->unrepresented > 0;
}

static void add_to_history(struct history *history, double nanoseconds)
{
    history->jumps +=
        history->timed && !durations_within(history->latest_ns, nanoseconds, SAME_WORK_RATIO);
    history->timed++;
    history->latest_ns = nanoseconds;
    samples_follow(history, nanoseconds);
}

void profile_add_duration(struct profile *profile, struct cell *cell, double nanoseconds)
{
    struct group *group = cell->group;
    uint64_t sharers = SPREAD_OVER + cell->timings_asked - MIN(cell->timed, cell->timings_asked);
    uint64_t others = (cell->unrepresented + sharers - 1) / sharers;
    cell->unrepresented -= others;
    cell->timed++;
    durations_add(&cell->durations, nanoseconds, 1 + others);
    group->revision += durations_add(&group->durations, nanoseconds, 1 + others);
    profile->all_ns += (double)(1 + others) * nanoseconds;
    add_to_history(&group->history, nanoseconds);
    add_to_history(group->siblings, nanoseconds);
    profile->timed_ns += nanoseconds;
}

void profile_mark(struct profile *profile, uint64_t timestamp)
{
    struct timeline *timeline = &profile->timeline;
    if (!timeline->began_ns || timestamp < timeline->began_ns)
        timeline->began_ns = timestamp;
    if (timestamp > timeline->ended_ns)
        timeline->ended_ns = timestamp;
}

void profile_add_run(struct profile *profile, struct group *group, uint32_t stream, uint64_t start,
                     uint64_t end)
{
    struct timeline *timeline = &profile->timeline;
    uint64_t from = start > timeline->last_start ? start : timeline->last_start;
    uint64_t to = end < timeline->last_end ? end : timeline->last_end;
    uint64_t shared = to > from ? to - from : 0, duration = end - start;
    if (stream != timeline->last_stream) {
        if (group && shared > duration / 10)
            group->overlapped++;
        if (timeline->last_group && shared > (timeline->last_end - timeline->last_start) / 10) {
            timeline->last_group->overlapped++;
            timeline->last_group = NULL;
        }
    }
    timeline->summed_ns += (double)duration;
    timeline->busy_ns += (double)(duration - shared);
    if (end > timeline->last_end) {
        timeline->last_start = start;
        timeline->last_end = end;
        timeline->last_stream = stream;
        timeline->last_group = group;
    }
    profile_mark(profile, start);
    profile_mark(profile, end);
}

void profile_add_copy(struct profile *profile, uint64_t start, uint64_t end)
{
    profile->timeline.copy_ns += (double)(end - start);
    profile_mark(profile, start);
    profile_mark(profile, end);
}

void profile_add_unseen_launch(struct cell *cell)
{
    cell->launches++;
    cell->group->unseen = true;
}

void profile_add_unseen_time(struct cell *cell, double whole_ns, double seen_ns)
{
    if (whole_ns > 0)
        durations_add(&cell->durations, whole_ns, 1);
    cell->timed += whole_ns > 0;
    cell->seen_ns += seen_ns;
}

bool group_is_concurrent(const struct group *group)
{
    return (double)group->overlapped > NOTABLE_SHARE * (double)group->history.timed;
}

bool group_is_disturbed(const struct profile *profile, const struct group *group)
{
    return profile->shares_gpu || group_is_concurrent(group);
}

/* One jump is only a step, as from a warm-up to the real work. */
bool history_jumps(const struct history *history)
{
    return history->jumps > 1 + history->timed / JUMPS_ONE_IN;
}

double group_expected_ns(const struct group *group)
{
    if (group->history.latest_ns > 0)
        return group->history.latest_ns;
    const struct history *siblings = group->siblings;
    return siblings->timed >= MANY_GROUPS && !history_jumps(siblings) ? siblings->latest_ns : NAN;
}
