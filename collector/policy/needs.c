#include "collector/policy/needs.h"

#include <math.h>

#include "collector/profile/matching.h"

enum {
    /* A group is refined only after this many launches, so that some are timed undisturbed. */
    LAUNCHES_BEFORE_REFINING = 4,
    /* With this many launches and still no duration to match, it is counted itself. */
    LAUNCHES_OF_OWN_RIGHT = 10,
    MANY_GROUPS = 16,
    SEVERAL_SIBLINGS = 2,
    MOST_SAMPLES = 16,
    LAUNCHES_TO_SHOW_KERNELS = 4096,
    REFERENCE_SAMPLES = 4,
};

/* A group is refined only once it has taken this long in all. */
#define NOTABLE_NS 1e5
/* Shares of GPU time. */
#define HEAVY_SHARE 0.002
#define VERY_HEAVY_SHARE 0.01

#define SAMPLES_AGREE 0.03
#define CLOSE_MATCH 0.03
#define FAIR_MATCH 0.12

bool needs_program_is_large(const struct scheduler *scheduler)
{
    return scheduler->grouping->group_count > MANY_GROUPS;
}

/* Until the first durations are in, every group of a small program counts as heavy. */
double needs_share_of_time(const struct scheduler *scheduler, const struct group *group)
{
    if (group->durations.count)
        return group->durations.sum_ns / scheduler->grouping->timed_ns;
    return needs_program_is_large(scheduler) ? 0 : HEAVY_SHARE;
}

static unsigned samples_for_traffic(const struct scheduler *scheduler, const struct group *group,
                                    double share)
{
    if (share < HEAVY_SHARE)
        return 0;
    /* A group that runs at several places in a loop finds the caches different at each. */
    if (!group->returned || group->launches * group->longest_gap < 2 * scheduler->now)
        return group->durations.count ? 2 : 1;
    return share < VERY_HEAVY_SHARE ||
                   tally_spread(scheduler->plan, group, ROLE_TRAFFIC) < SAMPLES_AGREE
               ? 4
               : 8;
}

/* Durations that vary may hide work that depends on data: it is counted again as launches double.
 */
static unsigned samples_for_varying_work(const struct group *group, const struct pass_tally *state)
{
    unsigned doublings = 64 - (unsigned)__builtin_clzll(group->launches | 1);
    if (state->most - state->least <= SAMPLES_AGREE * state->most)
        return 2 + doublings / 4;
    return doublings < MOST_SAMPLES / 2 ? 2 * doublings : MOST_SAMPLES;
}

/* How many warm samples the group should have of a pass that it needs; 0 if any sample will do. */
static unsigned warm_samples_wanted(const struct scheduler *scheduler, const struct group *group,
                                    size_t pass)
{
    const struct plan *plan = scheduler->plan;
    const struct pass_tally *state = &group->tally->passes[pass];
    bool traffic = plan->of_role[ROLE_TRAFFIC] & pass_bit(pass);
    if (scheduler->mode == ROOF_MODE_EVERY && !matching_is_plausible(group->function))
        return traffic ? REFERENCE_SAMPLES : 0;
    if (scheduler->mode == ROOF_MODE_REPLAY || scheduler->thrifty ||
        group->launches < LAUNCHES_BEFORE_REFINING ||
        (double)group->launches * group_duration(plan, group) < NOTABLE_NS ||
        (plan->of_role[ROLE_TENSOR] & pass_bit(pass) && !(state->most > 0)))
        return 0;
    double share = needs_share_of_time(scheduler, group);
    if (durations_spread(&group->durations) && share >= VERY_HEAVY_SHARE)
        return samples_for_varying_work(group, state);
    if (traffic)
        return samples_for_traffic(scheduler, group, share);
    /* A replay's arithmetic is exact, so it is replaced only while that takes no restart. */
    return state->quality == QUALITY_REPLAYED && share >= HEAVY_SHARE &&
           (!needs_program_is_large(scheduler) || scheduler->pass == (int)pass);
}

bool needs_met_soon(const struct plan *plan, const struct group *group, uint64_t passes)
{
    for (size_t pass = 0; group->tally && pass < plan->pass_count; pass++) {
        if (passes & pass_bit(pass) &&
            group->tally->passes[pass].samples + group->tally->passes[pass].pending)
            return true;
    }
    return false;
}

bool needs_met_by_siblings(const struct scheduler *scheduler, const struct group *group,
                           uint64_t passes)
{
    unsigned found = 0;
    for (const struct group *other = group->function->groups; other && found < SEVERAL_SIBLINGS;
         other = other->next_of_function)
        found += groups_are_siblings(group, other) &&
                 (!passes || needs_met_soon(scheduler->plan, other, passes));
    return found == SEVERAL_SIBLINGS;
}

/* A group needs none of these passes if it lasts as long as a counted one of its kind. */
static bool can_borrow(const struct scheduler *scheduler, const struct group *group,
                       uint64_t passes)
{
    if (isnan(group_duration(scheduler->plan, group)))
        return group->launches < LAUNCHES_OF_OWN_RIGHT &&
               needs_met_by_siblings(scheduler, group, passes);
    struct match match = matching_find(scheduler->plan, group, passes);
    return match.group &&
           match.gap <= (needs_share_of_time(scheduler, group) < VERY_HEAVY_SHARE ? FAIR_MATCH
                                                                                  : CLOSE_MATCH);
}

/* Once a large program has shown all its kernels, a light variant is not worth a window. */
static bool may_borrow(const struct scheduler *scheduler, const struct group *group)
{
    if (scheduler->mode == ROOF_MODE_REPLAY)
        return false;
    return matching_is_plausible(group->function) ||
           (scheduler->mode != ROOF_MODE_EVERY && needs_program_is_large(scheduler) &&
            scheduler->now > scheduler->last_new_function + LAUNCHES_TO_SHOW_KERNELS &&
            matching_is_allowed(group) && needs_share_of_time(scheduler, group) < VERY_HEAVY_SHARE);
}

static uint64_t passes_to_borrow(const struct scheduler *scheduler, const struct group *group,
                                 uint64_t wanted)
{
    uint64_t patching = scheduler->plan->patching, borrowed = 0;
    if (!may_borrow(scheduler, group))
        return 0;
    for (int kind = 0; kind < 2; kind++) {
        uint64_t passes = kind ? patching : ~patching;
        if (wanted & passes && !group_has(scheduler->plan, group, passes) &&
            can_borrow(scheduler, group, passes))
            borrowed |= passes;
    }
    return borrowed;
}

uint64_t needs_passes(const struct scheduler *scheduler, const struct group *group)
{
    const struct plan *plan = scheduler->plan;
    if (group->obstacle == OBSTACLE_UNCOUNTABLE || group->launches < group->settled_until)
        return 0;
    uint64_t needed = tally_needed(plan, group) & ~group->borrowed_passes, wanted = 0;
    if (!group->tally)
        return needed;
    if (scheduler->mode == ROOF_MODE_EVERY && needed & plan->of_role[ROLE_TENSOR])
        needed |= plan->of_role[ROLE_TENSOR];
    for (size_t pass = 0; pass < plan->pass_count; pass++) {
        const struct pass_tally *state = &group->tally->passes[pass];
        if (!(needed & pass_bit(pass)))
            continue;
        unsigned warm = (state->quality == QUALITY_WARM ? state->samples : 0) + state->pending_warm;
        if (state->samples + state->pending == 0 ||
            warm < warm_samples_wanted(scheduler, group, pass))
            wanted |= pass_bit(pass);
    }
    /* Tensor types are tried in their order, since the one that shows often rules out the rest. */
    uint64_t tensor = wanted & plan->of_role[ROLE_TENSOR];
    return wanted & ~(tensor & (tensor - 1));
}

bool needs_review(const struct scheduler *scheduler, struct group *group)
{
    group->borrowed_passes = 0;
    uint64_t wanted = needs_passes(scheduler, group);
    group->borrowed_passes = passes_to_borrow(scheduler, group, wanted);
    return wanted & ~group->borrowed_passes;
}

static bool is_still_running(const struct scheduler *scheduler, const struct group *group)
{
    return scheduler->now - group->last_seen <= 2 * group->longest_gap;
}

double needs_share_without(const struct scheduler *scheduler, uint64_t passes)
{
    double share = 0;
    for (const struct group *group = scheduler->grouping->groups; group; group = group->next) {
        if (is_still_running(scheduler, group) && !matching_covers(scheduler->plan, group, passes))
            share += needs_share_of_time(scheduler, group);
    }
    return share;
}
