#include "collector/policy/inquiry.h"

#include "collector/policy/demand.h"
#include "collector/profile/estimate.h"
#include "collector/thresholds.h"
#include "roofline/model/row.h"

/* Its roof_percent is NaN while counts are missing. */
static struct roof_row standing_of(const struct profile *profile, const struct group *group,
                                   struct band band, const struct roof_ceilings *ceilings)
{
    double values[QUANTITIES];
    struct roof_row row = roof_row_empty();
    bool has_traffic = estimate(profile, group, band, ROLE_TRAFFIC, values).used;
    if (!(has_traffic || estimate(profile, group, band, ROLE_FOOTPRINT, values).used) ||
        !estimate(profile, group, band, ROLE_ARITHMETIC, values).used ||
        !estimate(profile, group, band, ROLE_TENSOR, values).used)
        return row;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
        row.work[kind] = values[kind];
    row.dram_read_bytes = values[has_traffic ? QUANTITY_DRAM_READ : QUANTITY_FOOTPRINT_READ];
    row.dram_write_bytes = values[has_traffic ? QUANTITY_DRAM_WRITE : QUANTITY_FOOTPRINT_WRITE];
    row.bytes[ROOF_L2] = has_traffic ? values[QUANTITY_L2] : NAN;
    row.time_ns = band.mean_ns;
    row.peak = *ceilings;
    roof_row_derive(&row);
    return row;
}

/* Samples of other work, and passes that gave nothing, are not made up for again and again. */
static unsigned roles_lacking(const struct profile *profile, const struct group *group,
                              struct band band, unsigned roles)
{
    unsigned lacking = 0, empty = 0;
    for (const struct sample *sample = group->samples; sample; sample = sample->next)
        empty += sample->is_read && !sample->roles;
    for (enum role role = 0; role < ROLES && empty < EMPTY_SAMPLES_OF_CAUSE; role++) {
        if (!(roles & role_bit(role)))
            continue;
        struct evidence evidence = estimate(profile, group, band, role, NULL);
        lacking |= !evidence.used && evidence.taken < SAMPLES_OF_CAUSE ? role_bit(role) : 0;
    }
    return lacking;
}

/* Traffic that fills the memory bus may itself be waste, which only its author can avoid. */
static unsigned roles_at_roof(const struct kernel *kernel, const struct roof_row *row)
{
    if (!kernel->is_users || roof_row_has_compute_roof(row))
        return 0;
    return role_bit(ROLE_SECTORS) | (kernel->resources.local_bytes > 0 ? role_bit(ROLE_BANKS) : 0);
}

static double gain_of(const struct profile *profile, const struct group *group, struct band band,
                      double roof_percent)
{
    double to_win = (1 - fmin(roof_percent, ROOF_NEAR_PERCENT) / 100) * fmax(band.count, 1) *
                    band.mean_ns / (profile->all_ns + LEAST_RUN_NS);
    if (!kernel_of(group)->is_users)
        return WORTH_OF_LIBRARY_CAUSE * to_win;
    return to_win + (group->in_graph ? 0 : EVEN_SHARE / (double)profile->group_count);
}

/*
 * Libraries' kernels are many, so they wait until they can share each pass. One is not begun unless
 * there is time left for its other passes. More time comes in whole rounds, since a trickle would
 * keep the counters open.
 */
static bool is_its_turn(const struct profile *profile, const struct group *group,
                        struct inquiry inquiry, bool has_begun)
{
    double rounds = 1 + floor(LIBRARY_CAUSE_SHARE * inquiry.run_seconds / LIBRARY_CAUSE_SECONDS);
    double left = rounds - inquiry.spent_seconds / LIBRARY_CAUSE_SECONDS;
    if (kernel_of(group)->is_users)
        return true;
    return has_begun
               ? left > 0
               : left > 2.0 / 3 && group->launches > SAMPLES_OF_CAUSE && !demand_may_grow(profile);
}

void inquiry_review(const struct profile *profile, const struct group *group, struct band band,
                    struct inquiry inquiry, struct need *need)
{
    if (!inquiry.roles || need->missing & ~role_bit(ROLE_FOOTPRINT))
        return;
    /* Work that has only just changed first shows which further counts it needs. */
    bool is_new = band.count < fmin(floor((double)group->durations.count / 4), SETTLED_LAUNCHES);
    if (is_new || !(band.mean_ns >= ROOF_SHORT_NS))
        return;
    unsigned roles = roles_lacking(profile, group, band, inquiry.roles);
    if (!roles || !is_its_turn(profile, group, inquiry, roles != inquiry.roles))
        return;
    struct roof_row row = standing_of(profile, group, band, inquiry.ceilings);
    if (isnan(row.roof_percent)) {
        need->unread |= gain_of(profile, group, band, 0) * WORTH_SECONDS >= READING_SECONDS &&
                        estimate(profile, group, band, ROLE_TRAFFIC, NULL).unread;
        return;
    }
    if (row.roof_percent >= ROOF_NEAR_PERCENT)
        roles &= roles_at_roof(kernel_of(group), &row);
    for (enum role role = 0; role < ROLES; role++) {
        if (roles & role_bit(role))
            need->gain[role] = gain_of(profile, group, band, row.roof_percent);
    }
}
