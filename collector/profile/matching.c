#include "collector/profile/matching.h"

#include <math.h>
#include <string.h>

#define DUPLICATES_OF_NOISE 2
#define GROUPS_OF_SUSPECTED_NOISE 8
#define SIBLINGS_SEARCHED 64
#define DURATION_TOLERANCE 0.06
#define DURATION_NOISE_NS 300
/* For a kernel whose sizes never repeat, counts are scaled over this much. */
#define LONGEST_REACH 0.3

static bool last_as_long(double one, double other)
{
    return fabs(one - other) <= DURATION_TOLERANCE * one + DURATION_NOISE_NS;
}

static double own_duration(const struct group *group)
{
    if (group->durations.count)
        return durations_median(&group->durations);
    return group->counted_ns > 0 ? group->counted_ns : NAN;
}

/* That of the two timed siblings that came last before it, if they agree. */
static double duration_of_siblings(const struct group *group)
{
    double nearest = NAN;
    const struct group *other = group->next_of_function;
    for (int i = 0; other && i < SIBLINGS_SEARCHED; i++, other = other->next_of_function) {
        double duration = groups_are_siblings(group, other) ? own_duration(other) : NAN;
        if (isnan(duration))
            continue;
        if (!isnan(nearest))
            return last_as_long(nearest, duration) ? nearest : NAN;
        nearest = duration;
    }
    return NAN;
}

double group_duration(const struct plan *plan, const struct group *group)
{
    double duration = own_duration(group);
    if (isnan(duration) && plan)
        duration = tally_value(plan, group, QUANTITY_DURATION);
    return isnan(duration) ? duration_of_siblings(group) : duration;
}

bool group_has(const struct plan *plan, const struct group *group, uint64_t passes)
{
    return group->tally &&
           !(tally_needed(plan, group) & passes & ~plan->replay_only & ~tally_taken(plan, group));
}

bool matching_is_plausible(const struct function *function)
{
    return function->coarsened || function->duplicates >= DUPLICATES_OF_NOISE;
}

/* Under capture a framework passes some arguments in another way than it does outside. */
bool matching_is_allowed(const struct group *group)
{
    const struct function *function = group->function;
    return matching_is_plausible(function) || group->in_graph || function->from_library ||
           function->group_count >= GROUPS_OF_SUSPECTED_NOISE;
}

static double blocks(const struct group *group)
{
    return (double)geometry_blocks(&group->geometry);
}

static struct match compare(const struct plan *plan, const struct group *group, double duration,
                            const struct group *other)
{
    double by_grid = blocks(group) / blocks(other), theirs = group_duration(plan, other);
    double gap = fabs(theirs - duration) / duration;
    bool as_long = last_as_long(duration, theirs);
    if (as_long && by_grid == 1)
        return (struct match){other, 1, fmin(gap, DURATION_TOLERANCE)};
    if (!group->function->coarsened || !(as_long || gap <= LONGEST_REACH))
        return (struct match){0};
    double scale = by_grid == 1 ? duration / theirs : by_grid;
    return (struct match){other, scale,
                          DURATION_TOLERANCE + fabs(scale - 1) / 2 + fmin(gap, LONGEST_REACH) / 8};
}

struct match matching_find(const struct plan *plan, const struct group *group, uint64_t passes)
{
    struct match best = {0};
    if (!matching_is_allowed(group))
        return best;
    double duration = group_duration(plan, group);
    for (const struct group *other = group->function->tallied_groups; other;
         other = other->next_tallied) {
        if (other == group || fabs(blocks(group) / blocks(other) - 1) > LONGEST_REACH ||
            memcmp(other->geometry.block, group->geometry.block, sizeof group->geometry.block) !=
                0 ||
            !group_has(plan, other, passes))
            continue;
        struct match match = compare(plan, group, duration, other);
        if (match.group && (!best.group || match.gap < best.gap))
            best = match;
    }
    return best;
}

double matching_time_alike(const struct plan *plan, const struct group *group)
{
    double duration = group_duration(plan, group), sum = group->durations.sum_ns;
    const struct group *other = matching_is_allowed(group) ? group->function->groups : NULL;
    for (int i = 0; other && i < SIBLINGS_SEARCHED; i++, other = other->next_of_function) {
        if (groups_are_siblings(group, other) && last_as_long(own_duration(other), duration))
            sum += other->durations.sum_ns;
    }
    return sum;
}

bool matching_covers(const struct plan *plan, const struct group *group, uint64_t passes)
{
    return group_has(plan, group, passes) || matching_find(plan, group, passes).group;
}
