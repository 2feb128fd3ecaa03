#include "collector/output/snapshot.h"

#include <math.h>
#include <stdlib.h>

#include "collector/base/settings.h"
#include "collector/base/thread.h"
#include "collector/launches/decide.h"
#include "collector/profile/estimate.h"
#include "collector/profile/profile.h"
#include "collector/thresholds.h"

static unsigned reason_for_missing_counts(const struct gpu *gpu, const struct group *group)
{
    static const enum flag of_reason[] = {
        [REASON_HOST_MEMORY] = FLAG_HOST_MEMORY,
        [REASON_SIDE_EFFECTS] = FLAG_SIDE_EFFECTS,
        [REASON_NO_MEMORY] = FLAG_NO_MEMORY,
        [REASON_BUDGET] = FLAG_BUDGET,
        [REASON_BUSY] = FLAG_BUSY,
        [REASON_WAITS] = FLAG_WAITS,
        [REASON_NO_TWIN] = FLAG_NO_TWIN,
        [REASON_UNCOUNTABLE] = FLAG_UNCOUNTABLE,
    };
    const struct counters *counters = &gpu->counters;
    enum reason reason = demand_reason(group);
    if (kernel_of(group)->waiting == WAITS_ON_OTHERS)
        return flag_bit(FLAG_WAITS);
    if (!gpu_may_count(gpu))
        return flag_if(settings.options.mode != ROOF_MODE_TIME,
                       counters->faulted                                 ? FLAG_UNCOUNTABLE
                       : settings.options.source == ROOF_SOURCE_SOFTWARE ? FLAG_NO_TWIN
                                                                         : FLAG_REFUSED);
    if (reason > REASON_NOT_YET)
        return flag_bit(of_reason[reason]);
    if (!reason && (group->in_graph || !group->launches))
        return flag_if(!group->in_graph, FLAG_UNCOUNTABLE);
    return flag_bit(FLAG_RARE);
}

/* Returns the roles that have an estimate. */
static unsigned add_estimates(const struct gpu *gpu, struct band band, struct part *part,
                              unsigned *changed)
{
    unsigned known = 0;
    for (enum role role = 0; role < ROLES; role++) {
        struct evidence evidence = estimate(&gpu->profile, part->group, band, role, part->values);
        if (CAUSE_ROLES & role_bit(role))
            continue;
        *changed |= !evidence.used && evidence.taken ? role_bit(role) : 0;
        if (!evidence.used)
            continue;
        enum origin origin = evidence.borrowed                      ? ORIGIN_MATCHED
                             : evidence.quality == QUALITY_REPLAYED ? ORIGIN_REPLAYED
                             : evidence.by_twins                    ? ORIGIN_INSTRUMENTED
                                                                    : ORIGIN_COUNTED;
        part->origin = known && part->origin > origin ? part->origin : origin;
        part->flags |=
            flag_if(role == ROLE_TRAFFIC && evidence.quality != QUALITY_WARM, FLAG_COLD) |
            flag_if(evidence.varies || (!evidence.borrowed && evidence.distance > TRAFFIC_VARIES),
                    FLAG_VARIES) |
            flag_if(evidence.scaled, FLAG_SCALED);
        known |= role_bit(role);
    }
    return known;
}

static void add_counts(const struct gpu *gpu, struct band band, struct part *part)
{
    const struct plan *plan = gpu->counters.stopped ? NULL : gpu->counters.plan;
    unsigned traffic = role_bit(ROLE_TRAFFIC), tensor = role_bit(ROLE_TENSOR), changed = 0;
    unsigned wanted = plan ? plan_roles(plan, plan->everything.passes)
                           : traffic | tensor | role_bit(ROLE_ARITHMETIC);
    unsigned known = add_estimates(gpu, band, part, &changed);
    if (known & role_bit(ROLE_FOOTPRINT) && !(known & traffic)) {
        part->values[QUANTITY_DRAM_READ] = part->values[QUANTITY_FOOTPRINT_READ];
        part->values[QUANTITY_DRAM_WRITE] = part->values[QUANTITY_FOOTPRINT_WRITE];
        part->flags |= flag_bit(FLAG_FOOTPRINT);
        known |= traffic;
    }
    part->complete = !(wanted & ~known);
    part->flags |= flag_if(!((known | wanted) & tensor) ||
                               (known && plan && !plan->of_quantity[QUANTITY_DRAM_READ]),
                           FLAG_NO_COUNTER);
    unsigned reason = part->complete ? 0 : reason_for_missing_counts(gpu, part->group);
    part->flags |=
        changed && reason ? flag_bit(FLAG_CHANGED) | (reason & ~flag_bit(FLAG_RARE)) : reason;
}

static bool has_only_time_of_twin(const struct cell *cell, double nanoseconds)
{
    const struct sample *sample = cell->timed ? NULL : cell->group->samples;
    while (sample && !(sample_has_time_of_twin(sample) && sample->own_ns == nanoseconds))
        sample = sample->next;
    return sample != NULL;
}

static bool add_part(struct snapshot *snapshot, const struct gpu *gpu, const struct cell *cell,
                     struct band band, double launches, double timed)
{
    if (snapshot->count == snapshot->capacity)
        return false;
    const struct group *group = cell->group;
    struct part *part = &snapshot->parts[snapshot->count++];
    *part = (struct part){
        group,
        cell->range,
        launches,
        timed,
        band.median_ns,
        band.mean_ns,
        ORIGIN_TIMED,
        flag_if(band.varies, FLAG_VARIES) | flag_if(group_is_concurrent(group), FLAG_CONCURRENT) |
            flag_if(!group->durations.count && band.mean_ns > 0 && !group->unseen, FLAG_COLD) |
            flag_if(cell->timings_skipped, FLAG_SAMPLED) | flag_if(group->in_graph, FLAG_GRAPH) |
            flag_if(has_only_time_of_twin(cell, band.mean_ns), FLAG_TWIN_TIME) |
            flag_if(group->mixed, FLAG_MIXED) | flag_if(group->unseen, FLAG_UNSEEN),
        .mixed_grids = group->mixed_grids,
        .steady_share = fmin((double)cell->steady_launches / (double)cell->launches, 1)};
    for (int quantity = 0; quantity < QUANTITIES; quantity++)
        part->values[quantity] = NAN;
    if (!group->unseen)
        add_counts(gpu, band, part);
    return true;
}

/* For a cell with no timed launch: that of a counted one, else what its group's launches take. */
static struct band likely_band(const struct cell *cell)
{
    for (const struct sample *sample = cell->group->samples; sample; sample = sample->next) {
        if (sample->cell == cell && sample_duration(sample) > 0)
            return band_at(sample_duration(sample));
    }
    return band_at(group_expected_ns(cell->group));
}

static bool add_cell(struct snapshot *snapshot, const struct gpu *gpu, const struct cell *cell)
{
    const struct durations *durations = &cell->durations;
    double launches = (double)cell->launches, timed = (double)cell->timed,
           all = (double)durations->count;
    if (cell->group->unseen) {
        struct band left = band_at(timed ? (durations->sum_ns - cell->seen_ns) / timed : NAN);
        return left.mean_ns <= 0 || isinf(cell->seen_ns) ||
               add_part(snapshot, gpu, cell, left, launches, timed);
    }
    if (!timed)
        return add_part(snapshot, gpu, cell, likely_band(cell), launches, 0);
    bool split = !group_is_disturbed(&gpu->profile, cell->group), added = true;
    struct band band;
    /* Rounding the running sums keeps the totals exact. */
    for (size_t next = 0, before = 0;
         added && (band = durations_next_band(durations, &next, split)).count;) {
        double from = (double)before / all, to = (double)(before += (size_t)band.count) / all;
        double share = round(to * launches) - round(from * launches);
        added = !share ||
                add_part(snapshot, gpu, cell, band, share, round(to * timed) - round(from * timed));
    }
    return added;
}

/* A float's range has room for fewer bands than this. */
#define MAX_BANDS 64

bool snapshot_make_room(struct snapshot *snapshot)
{
    if (snapshot->count + MAX_BANDS <= snapshot->capacity)
        return true;
    size_t capacity = 2 * snapshot->capacity + MAX_BANDS;
    struct part *parts = realloc(snapshot->parts, capacity * sizeof *parts);
    if (parts)
        *snapshot = (struct snapshot){parts, snapshot->count, capacity, snapshot->group_count};
    return parts != NULL;
}

/* The lists only grow, and at the front, so the lock can be let go after each cell. */
bool snapshot_take(struct snapshot *snapshot, const struct gpu *gpu, const struct family *family,
                   double patience)
{
    const struct group *group = NULL;
    const struct cell *cell = NULL;
    for (snapshot->count = 0; snapshot_make_room(snapshot);) {
        LOCKED_WITHIN(patience);
        if (!locked)
            return false;
        snapshot->group_count = family->group_count;
        if (!(cell = cell ? cell->next : NULL)) {
            if (!(group = group ? group->next_in_family : family->groups))
                return true;
            cell = group->cells;
        }
        if (cell && cell->launches && !add_cell(snapshot, gpu, cell))
            return false;
    }
    return false;
}
