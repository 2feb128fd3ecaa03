#include "collector/profile/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/settings.h"
#include "collector/profile/profile.h"
#include "collector/thresholds.h"

/* The mean of this many launches is good to a few percent. */
#define LAUNCHES_FOLLOWED 256

enum role quantity_role(int quantity)
{
    if (quantity >= QUANTITY_EXTRA)
        return ROLE_EXTRA;
    if (quantity >= QUANTITY_ACTIVE_CYCLES)
        return quantity >= QUANTITY_SHARED_BUSY ? ROLE_BANKS
               : quantity >= QUANTITY_LOADS     ? ROLE_SECTORS
                                                : ROLE_UNITS;
    if (quantity == QUANTITY_FOOTPRINT_READ || quantity == QUANTITY_FOOTPRINT_WRITE)
        return ROLE_FOOTPRINT;
    if (quantity_is_tensor_work(quantity))
        return ROLE_TENSOR;
    return quantity < ROOF_WORK_KINDS || quantity == QUANTITY_BRANCHES ? ROLE_ARITHMETIC
                                                                       : ROLE_TRAFFIC;
}

int quantity_count(void)
{
    return QUANTITY_EXTRA + (int)settings.metric_count;
}

enum roof_combination quantity_combination(int quantity)
{
    if (quantity >= QUANTITY_EXTRA)
        return roof_metric_combination(settings.metrics[quantity - QUANTITY_EXTRA]);
    /* The counts among the evidence serve only in ratios, so none of it is scaled. */
    return quantity >= QUANTITY_ACTIVE_CYCLES ? ROOF_COMBINE_RATIO : ROOF_COMBINE_SUM;
}

struct sample *sample_add(const struct cell *cell, unsigned roles, enum quality quality)
{
    struct group *group = cell->group;
    struct sample *sample = malloc(sizeof *sample + (size_t)quantity_count() * sizeof(double));
    if (!sample)
        return NULL;
    *sample = (struct sample){
        .next = group->samples,
        .next_in_family = group->family->samples,
        .cell = cell,
        .launch = group->launches,
        .roles = roles,
        .quality = quality,
        .own_ns = NAN,
        .before_ns = NAN,
        .after_ns = NAN,
        .history = &group->history,
    };
    /* A twin under a pass gives two samples of one launch. */
    if (group->samples && group->samples->launch == sample->launch &&
        cell == group->samples->cell) {
        sample->slowdown = group->samples->slowdown;
        sample->twin_bytes = group->samples->twin_bytes;
    }
    group->revision++;
    return group->samples = group->family->samples = sample;
}

void sample_place(struct sample *sample)
{
    struct group *group = sample->cell->group;
    bool by_siblings = !group->history.latest_ns && !sample->slowdown;
    struct history *history = by_siblings ? group->siblings : &group->history;
    sample->is_placed = true;
    sample->history = history;
    sample->before_ns = history->timed || !sample->slowdown ? group_expected_ns(group) : NAN;
    sample->among_jumps = history_jumps(history);
    sample->next_followed = history->followed;
    history->followed = sample;
    history->asked_since_sample = 0;
}

void sample_fill(struct sample *sample, unsigned roles, const double *values)
{
    sample->roles = roles;
    sample->is_read = true;
    sample->cell->group->revision++;
    if (roles)
        memcpy(sample->values, values, (size_t)quantity_count() * sizeof *values);
}

void sample_set_duration(struct sample *sample, double nanoseconds)
{
    struct history *history = &sample->cell->group->history;
    if (!sample->is_placed)
        sample_place(sample);
    if (!(nanoseconds > 0))
        return;
    sample->own_ns = nanoseconds;
    if (!history->timed)
        history->latest_ns = nanoseconds;
}

void samples_follow(struct history *history, double nanoseconds)
{
    for (struct sample **link = &history->followed, *sample; (sample = *link);) {
        if (sample->later_count++ == 0) {
            sample->after_ns = nanoseconds;
            sample->cell->group->revision++;
        }
        sample->later_sum_ns += nanoseconds;
        if (sample->later_count < LAUNCHES_FOLLOWED)
            link = &sample->next_followed;
        else
            *link = sample->next_followed;
    }
}

bool sample_is_loose(const struct sample *sample)
{
    return (isnan(sample->own_ns) || sample->slowdown) && sample->among_jumps;
}

/*
 * A counted launch runs alone and after a pause, so it is a little faster or slower than the same
 * work is otherwise. Where the launches before and after it agree, theirs is the better duration.
 */
double sample_duration(const struct sample *sample)
{
    double own = sample->own_ns, before = sample->before_ns, after = sample->after_ns;
    if (sample_is_loose(sample))
        return sample->later_count ? sample->later_sum_ns / sample->later_count : before;
    bool steady = durations_within(before, after, SAME_WORK_RATIO);
    if (sample->slowdown && !isnan(own)) {
        double around = isnan(before) ? after : isnan(after) ? before : steady ? after : NAN;
        bool fits = around <= SAME_WORK_RATIO * own + NOISE_NS &&
                    own <= (1 + steady) * sample->slowdown * around + NOISE_NS;
        return fits ? around : own;
    }
    if (isnan(own))
        return isnan(after) ? before : steady ? (before + after) / 2 : NAN;
    return steady && !history_jumps(sample->history) &&
                   durations_within(own, after, DISTURBED_RATIO)
               ? (before + after) / 2
               : own;
}

bool sample_has_time_of_twin(const struct sample *sample)
{
    return sample->slowdown && sample_duration(sample) == sample->own_ns;
}
