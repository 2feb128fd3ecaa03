#include "collector/output/split.h"

#include <math.h>
#include <stdlib.h>

#include "collector/base/settings.h"
#include "collector/origins/call_names.h"
#include "collector/origins/tallies.h"
#include "collector/origins/xla.h"

/* One origin's launches in a cell. */
struct share {
    const struct launch_origin *origin;
    double launches;
    double left; /* that no part has taken yet */
};

/* Gives out a whole number in proportion to weights, exactly, by rounding the running sum. */
struct dealer {
    double amount, all_weights, weights;
};

static double deal(struct dealer *dealer, double weight)
{
    if (!weight)
        return 0;
    double before = round(dealer->amount * dealer->weights / dealer->all_weights);
    dealer->weights += weight;
    return round(dealer->amount * dealer->weights / dealer->all_weights) - before;
}

static const struct launch_origin *named(const struct launch_origin *origin,
                                         const struct part *part, const struct kernel *kernel)
{
    struct launch_origin filled = *call_names_fill(origin, kernel->symbol);
    if (!filled.operation)
        filled.operation = xla_operation(part->range);
    return origin_keep(filled);
}

/* The last is for the launches that no tally has. While the program runs, tallies may be ahead. */
static struct share *shares_of(const struct part *part, double launches, size_t *count)
{
    const struct tally *first = tallies_of_cell(part->group, part->range);
    *count = 1;
    for (const struct tally *tally = first; tally; tally = tally->next)
        ++*count;
    struct share *shares = calloc(*count, sizeof *shares), *share = shares;
    double known = 0;
    for (const struct tally *tally = first; shares && tally; tally = tally->next, share++) {
        *share = (struct share){tally->origin, .launches = fmax((double)tally->launches, 0)};
        known += share->launches;
    }
    if (!shares)
        return NULL;
    const struct launch_origin *of_node = ranges_origin(part->range);
    *share = (struct share){of_node ? of_node : &NO_ORIGIN, .launches = fmax(launches - known, 0)};
    struct dealer dealer = {launches, .all_weights = fmax(known, launches)};
    for (size_t i = 0; i < *count; i++)
        shares[i].left = shares[i].launches = deal(&dealer, shares[i].launches);
    return shares;
}

/* Nothing tells which origin had which durations, so each gets its share of every band. */
static bool split_cell(struct snapshot *split, const struct part *bands, const struct part *end,
                       const struct kernel *kernel)
{
    double left = 0;
    for (const struct part *band = bands; band < end; band++)
        left += band->launches;
    size_t count;
    struct share *shares = shares_of(bands, left, &count);
    bool added = shares != NULL;
    for (const struct part *band = bands; added && band < end; left -= band++->launches) {
        struct dealer launches = {band->launches, .all_weights = left};
        struct dealer timed = {band->timed_launches, .all_weights = band->launches};
        for (struct share *share = shares; share < shares + count; share++) {
            double taken = deal(&launches, share->left);
            if (!taken)
                continue;
            added = snapshot_make_room(split);
            if (!added)
                break;
            struct part *part = &split->parts[split->count++];
            share->left -= taken;
            *part = *band;
            part->launches = taken;
            part->timed_launches = deal(&timed, taken);
            part->launched_by = named(share->origin, band, kernel);
        }
    }
    free(shares);
    return added;
}

bool split_by_origin(struct snapshot *snapshot, const struct kernel *kernel)
{
    if (settings.options.origins == ROOF_ORIGINS_OFF)
        return true;
    struct snapshot split = {.group_count = snapshot->group_count};
    bool added = true;
    for (size_t first = 0, end = 0; added && first < snapshot->count; first = end) {
        const struct part *parts = snapshot->parts;
        while (end < snapshot->count && parts[end].group == parts[first].group &&
               parts[end].range == parts[first].range)
            end++;
        added = split_cell(&split, parts + first, parts + end, kernel);
    }
    free(snapshot->parts);
    *snapshot = split;
    return added;
}
