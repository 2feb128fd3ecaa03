/*
 * One pass is programmed at a time. A change among hardware passes costs 15 to 40 ms, and one to or
 * from patched code is a restart of 200 ms. So a pass is held until the groups that want it have
 * had time to come round. Patched code goes first: it shares its set-up with replays, and its
 * counts need no warm caches, while traffic is best counted once the program has warmed up.
 */
#include "collector/policy/scheduler.h"

#include "collector/policy/needs.h"
#include "collector/profile/matching.h"

enum {
    /* A program loops once this many groups have come back after others. */
    LOOP_EVIDENCE = 4,
    /* A new kernel after so many launches without a new group, and so many for each known group,
       begins a new stage of the program. */
    QUIET_LAUNCHES = 256,
    QUIET_LAUNCHES_PER_GROUP = 8,

    LONGEST_PATIENCE = 1024,
    /* After this many rounds, a loop is taken to have shown all its kernels. */
    ROUNDS_OF_TIGHT_LOOP = 8,
    ROUNDS_OF_LOOP = 32,
    TIGHT_LOOP = 4,
    NOTABLE_BLOCKS = 128,
    LONGEST_STRETCH = 4096,
};

/* How much longer the run must have grown since the last restart. */
#define GROWTH_TO_COMPLETE 1.25
#define GROWTH_TO_REFINE 3.0
/* The share of GPU time that must gain from it. */
#define SHARE_TO_COMPLETE 0.003
#define SHARE_TO_COMPLETE_AT_ONCE 0.01
#define SHARE_TO_REFINE 0.1

struct scheduler scheduler_make(int mode, struct grouping *grouping)
{
    return (struct scheduler){.mode = mode, .grouping = grouping, .pass = -1};
}

static bool looping(const struct scheduler *scheduler)
{
    return scheduler->returned_groups >= LOOP_EVIDENCE;
}

void scheduler_observe(struct scheduler *scheduler, struct group *group)
{
    uint64_t now = ++scheduler->now;
    if (group->launches++ == 0) {
        uint64_t quiet = now - scheduler->last_new_group;
        if (group->function->group_count == 1 && quiet > QUIET_LAUNCHES &&
            quiet > QUIET_LAUNCHES_PER_GROUP * scheduler->grouping->group_count)
            scheduler->returned_groups = 0;
        if (group->function->group_count == 1)
            scheduler->last_new_function = now;
        if (!matching_is_plausible(group->function))
            scheduler->last_new_group = now;
    } else {
        uint64_t gap = now - group->last_seen;
        if (gap > group->longest_gap)
            group->longest_gap = gap;
        if (gap > 1 && !group->returned) {
            group->returned = true;
            scheduler->returned_groups++;
        }
    }
    group->last_seen = now;
}

static bool every_launch_is_counted(const struct scheduler *scheduler)
{
    return scheduler->mode == ROOF_MODE_EVERY && scheduler->pass >= 0 &&
           scheduler->launches_of_pass[scheduler->pass] < LONGEST_STRETCH;
}

/* The passes that can follow one another without a restart. Without a pass, it is the first kind.
 */
static uint64_t passes_like(const struct scheduler *scheduler, int pass)
{
    uint64_t patching = scheduler->plan->patching;
    return pass < 0 || patching & pass_bit((size_t)pass) ? patching : ~patching;
}

static bool is_restart(const struct scheduler *scheduler, int next)
{
    return scheduler->pass < 0 ||
           !(passes_like(scheduler, scheduler->pass) & pass_bit((size_t)next));
}

static void settle(struct group *group)
{
    group->settled_until = group->launches + 1 + group->launches / 4;
}

bool scheduler_interested(struct scheduler *scheduler, struct group *group)
{
    if (group->launches < group->settled_until)
        return every_launch_is_counted(scheduler);
    if (needs_review(scheduler, group))
        return true;
    settle(group);
    return every_launch_is_counted(scheduler);
}

bool scheduler_wants_replay(const struct scheduler *scheduler, const struct group *group)
{
    uint64_t missing = tally_needed(scheduler->plan, group) & ~tally_taken(scheduler->plan, group);
    if (scheduler->mode == ROOF_MODE_REPLAY)
        return missing != 0;
    /* Frameworks warm a graph up on a side stream, often just once, and its nodes rely on that. */
    bool may_not_return = !looping(scheduler) || scheduler->on_side_stream;
    bool uncounted =
        !group->tally || (scheduler->on_side_stream && missing & scheduler->plan->patching &&
                          !needs_met_soon(scheduler->plan, group, scheduler->plan->patching));
    return scheduler->mode == ROOF_MODE_AUTO &&
           (missing & scheduler->plan->replay_only ||
            (uncounted && may_not_return && !matching_is_plausible(group->function)));
}

/* The time by which every group that wants, or wholly lacks, one of these passes should be back. */
static uint64_t last_due(const struct scheduler *scheduler, uint64_t passes, bool only_lacking)
{
    uint64_t latest = 0;
    for (const struct group *group = scheduler->grouping->groups; group; group = group->next) {
        uint64_t due = group->last_seen + group->longest_gap + group->longest_gap / 8;
        if (due > latest && due > scheduler->now && group->obstacle != OBSTACLE_WAITS &&
            !(only_lacking && needs_met_soon(scheduler->plan, group, passes)) &&
            needs_passes(scheduler, group) & passes)
            latest = due;
    }
    return latest;
}

static uint64_t held_until(struct scheduler *scheduler, bool only_lacking)
{
    uint64_t *until = &scheduler->hold_until[only_lacking];
    if (scheduler->now > *until)
        *until = last_due(scheduler, pass_bit((size_t)scheduler->pass), only_lacking);
    return *until;
}

static bool overdue(const struct scheduler *scheduler)
{
    return scheduler->hold_limit && scheduler->now > scheduler->hold_limit;
}

/* A stand-in for its weight, while no durations are in. */
static bool is_wide(const struct group *group)
{
    return geometry_blocks(&group->geometry) >= NOTABLE_BLOCKS;
}

/* Whether the group has come round so often since then that its loop must have shown all it has. */
static bool loop_is_known(const struct scheduler *scheduler, const struct group *group,
                          uint64_t since)
{
    uint64_t gap = group->longest_gap,
             rounds = gap <= TIGHT_LOOP && is_wide(group) ? ROUNDS_OF_TIGHT_LOOP : ROUNDS_OF_LOOP;
    return group->launches >= rounds && scheduler->now - since >= gap * rounds;
}

/* A large program is given twice as long as it has run to show more of its kernels. */
static bool more_kernels_may_come(const struct scheduler *scheduler, const struct group *group)
{
    uint64_t since = scheduler->last_new_function, quiet = scheduler->now - since;
    return looping(scheduler) && needs_program_is_large(scheduler) && quiet < 2 * since &&
           quiet < LONGEST_PATIENCE && !loop_is_known(scheduler, group, since);
}

/* Whether it is time to leave the current pass for `next`, which this group wants. */
static bool may_leave(struct scheduler *scheduler, const struct group *group, int next)
{
    uint64_t current = pass_bit((size_t)scheduler->pass),
             alike = passes_like(scheduler, scheduler->pass);
    bool lacks = !needs_met_soon(scheduler->plan, group, pass_bit((size_t)next));
    /* The groups that hold the pass may belong to a loop that is over. */
    if (lacks && loop_is_known(scheduler, group, scheduler->last_counted))
        return true;
    /* A missing count goes before another's further samples, unless coming back is a restart. */
    uint64_t until = held_until(scheduler, lacks && !is_restart(scheduler, next));
    /* New groups may want the pass for ever, so it is held for a few rounds at most. */
    uint64_t round = until > scheduler->now ? until - scheduler->now : 0;
    if (!scheduler->hold_limit)
        scheduler->hold_limit = scheduler->now + 4 * (LONGEST_PATIENCE + round);
    if (overdue(scheduler))
        return true;
    if (scheduler->now <= until || more_kernels_may_come(scheduler, group))
        return false;
    return !is_restart(scheduler, next) || last_due(scheduler, alike & ~current, false) == 0;
}

/* Passes take turns in the plan's order, those first that need no restart. */
static int next_pass(const struct scheduler *scheduler, uint64_t wanted)
{
    uint64_t alike = wanted & passes_like(scheduler, scheduler->pass);
    uint64_t choices = alike && !overdue(scheduler) ? alike : wanted;
    uint64_t later =
        scheduler->pass < 0 ? 0 : choices & ~(pass_bit((size_t)scheduler->pass + 1) - 1);
    return __builtin_ctzll(later ? later : choices);
}

/* In `every` mode a pass is taken on all launches, for as long as some group wants it. */
static bool serves_as_reference(struct scheduler *scheduler, const struct group *group)
{
    if (!every_launch_is_counted(scheduler) || group->obstacle == OBSTACLE_UNCOUNTABLE ||
        (group->launches == 1 && scheduler->plan->patching & pass_bit((size_t)scheduler->pass)))
        return false;
    return scheduler->now <= held_until(scheduler, false) &&
           tally_needed(scheduler->plan, group) & pass_bit((size_t)scheduler->pass);
}

static bool kernel_has(const struct plan *plan, const struct function *function, uint64_t passes)
{
    const struct group *group = function->tallied_groups;
    while (group && !group_has(plan, group, passes))
        group = group->next_tallied;
    return group != NULL;
}

static bool has_grown(const struct scheduler *scheduler, double growth)
{
    return (double)scheduler->now >=
           growth * (double)scheduler->last_restart + 2 * LONGEST_PATIENCE;
}

/*
 * Unless a kernel or heavy work would be left without counts, a large program's restarts get
 * rarer as it runs, and one for a small gain waits until the run is long enough to hide it.
 */
static bool may_restart(const struct scheduler *scheduler, const struct group *group, int next)
{
    const struct plan *plan = scheduler->plan;
    uint64_t passes = passes_like(scheduler, next);
    if (scheduler->mode == ROOF_MODE_REPLAY || !kernel_has(plan, group->function, passes))
        return true;
    if (!needs_program_is_large(scheduler))
        return is_wide(group) || !matching_is_plausible(group->function);
    bool lavish = scheduler->lavish || scheduler->mode == ROOF_MODE_EVERY;
    if (matching_covers(plan, group, passes))
        return has_grown(scheduler, GROWTH_TO_REFINE) &&
               (lavish || needs_share_of_time(scheduler, group) >= SHARE_TO_REFINE);
    return matching_time_alike(plan, group) >
               SHARE_TO_COMPLETE_AT_ONCE * scheduler->grouping->timed_ns ||
           (has_grown(scheduler, GROWTH_TO_COMPLETE) &&
            (lavish || needs_share_without(scheduler, passes) >= SHARE_TO_COMPLETE));
}

/*
 * A first launch may be the only one, so it keeps its time, which patched code would spoil. In a
 * loop it is worth no change of pass. But if each launch of a kernel is a first, a few stand for
 * all.
 */
static uint64_t passes_for_first_launch(const struct scheduler *scheduler,
                                        const struct group *group)
{
    const struct plan *plan = scheduler->plan;
    uint64_t current = scheduler->pass < 0 ? 0 : pass_bit((size_t)scheduler->pass), passes = 0;
    if (needs_met_by_siblings(scheduler, group, 0)) {
        for (size_t pass = 0; pass < plan->pass_count; pass++) {
            if (plan->without_tensor.passes & pass_bit(pass) &&
                !needs_met_by_siblings(scheduler, group, pass_bit(pass)))
                passes |= pass_bit(pass);
        }
        return is_wide(group) || group->function->coarsened ? passes : passes & current;
    }
    bool may_change =
        !looping(scheduler) && (scheduler->mode == ROOF_MODE_AUTO || !(current & plan->patching));
    return (may_change ? ~0ULL : current) & ~plan->patching;
}

int scheduler_choose(struct scheduler *scheduler, struct group *group)
{
    uint64_t wanted = needs_passes(scheduler, group) & ~scheduler->plan->replay_only;
    if (group->launches == 1)
        wanted &= passes_for_first_launch(scheduler, group);
    if (scheduler->pass >= 0 &&
        (wanted & pass_bit((size_t)scheduler->pass) || serves_as_reference(scheduler, group)))
        return scheduler->pass;
    if (!wanted)
        return -1;
    int next = next_pass(scheduler, wanted);
    if (scheduler->pass >= 0 && !may_leave(scheduler, group, next))
        return -1;
    if (is_restart(scheduler, next) && !may_restart(scheduler, group, next)) {
        settle(group);
        return -1;
    }
    return next;
}

void scheduler_counted(struct scheduler *scheduler, int pass)
{
    if (pass >= 0 && is_restart(scheduler, pass))
        scheduler->last_restart = scheduler->now;
    if (pass != scheduler->pass) {
        scheduler->pass = pass;
        scheduler->hold_limit = 0;
    }
    if (pass >= 0)
        scheduler->launches_of_pass[pass]++;
    scheduler->last_counted = scheduler->now;
    scheduler->hold_until[0] = scheduler->hold_until[1] = 0;
}
