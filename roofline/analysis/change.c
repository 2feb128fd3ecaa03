#include "roofline/analysis/change.h"

#include <stdlib.h>
#include <string.h>

#include "roofline/analysis/caveats.h"
#include "roofline/analysis/order.h"
#include "roofline/analysis/origin.h"
#include "roofline/support/memory.h"

/* The CSV has no spread of times, so the allowance is a rule of thumb; docs/reports.md gives it. */
#define STEADY_NOISE_PERCENT 1.0
#define SINGLE_LAUNCH_NOISE_PERCENT 4.0
#define TIMER_NOISE_NS 500.0
#define NEGLIGIBLE_SHARE 0.001
#define SAME_RATIO 0.1

static double percent_change(double before, double after)
{
    return before == after ? 0 : 100 * (after - before) / before;
}

static double noise_ns(const struct roof_row *row)
{
    double samples = fmax(1, fmin(row->timed_launches, row->launches));
    double percent = STEADY_NOISE_PERCENT + SINGLE_LAUNCH_NOISE_PERCENT / sqrt(samples);
    if (roof_row_has_flag(row, "varies") || roof_row_has_flag(row, "cold") ||
        roof_row_has_flag(row, "concurrent") || roof_row_has_flag(row, "throttled"))
        percent *= 2;
    return fmax(TIMER_NOISE_NS, row->time_ns * percent / 100);
}

/* Medians, unlike total_time_ns, are not moved by one stalled launch. */
static double typical_ns(const struct roof_row *row)
{
    return row ? row->time_ns * row->launches : 0;
}

static bool only_waits(const struct roof_row *row)
{
    return row && roof_row_has_flag(row, "waits") && !roof_known(row->flops);
}

static int compare_falling(const void *left, const void *right)
{
    return roof_order_falling(*(const double *)left, *(const double *)right);
}

/* If most kernels' launches grew by one factor, the run was longer rather than slower. */
static double find_length_ratio(const struct roof_pair *pairs, size_t count)
{
    double *ratios = roof_array(count, sizeof *ratios);
    size_t paired = 0, agreeing = 0;
    for (size_t i = 0; i < count; i++) {
        const struct roof_row *before = pairs[i].before, *after = pairs[i].after;
        if (before && after && before->launches > 0 && after->launches > 0)
            ratios[paired++] = after->launches / before->launches;
    }
    qsort(ratios, paired, sizeof *ratios, compare_falling);
    double median = ratios[paired / 2];
    for (size_t i = 0; i < paired; i++)
        agreeing += fabs(ratios[i] / median - 1) <= SAME_RATIO;
    free(ratios);
    return 2 * agreeing > count ? median : 1;
}

/* A piece of code is compared as a whole, since it may do the same work in other kernels. */
static double launches_for_one(struct roof_pair pair, enum roof_grouping by, double length_ratio)
{
    bool is_code =
        by == ROOF_BY_LASTING_ORIGIN ? roof_origin_names(pair.after) : by < ROOF_BY_KERNEL;
    return is_code ? pair.after->launches / pair.before->launches / length_ratio : 1;
}

static struct roof_change judge(struct roof_pair pair, enum roof_grouping by, double length_ratio)
{
    const struct roof_row *before = pair.before, *after = pair.after;
    struct roof_change change = {.pair = pair, .verdict = before ? "went" : "came"};
    change.time_percent = change.noise_percent = change.launches_percent = NAN;
    change.flops_percent = change.bytes_percent = change.intensity_percent = NAN;
    change.name = roof_change_row(&change)->kernel;
    change.effect_ns = typical_ns(after) - length_ratio * typical_ns(before);
    if (!before || !after)
        return change;
    double launches = launches_for_one(pair, by, length_ratio);
    change.time_percent = percent_change(before->time_ns, launches * after->time_ns);
    change.lost_ns = (after->time_ns - before->time_ns / launches) * after->launches;
    change.launches_percent = percent_change(before->launches, after->launches);
    change.bytes_percent =
        percent_change(before->bytes[ROOF_DRAM], launches * after->bytes[ROOF_DRAM]);
    /* A type of work that only one run counted would look like a change. */
    if (!roof_row_has_flag(before, "partial") && !roof_row_has_flag(after, "partial")) {
        change.flops_percent = percent_change(before->flops, launches * after->flops);
        change.intensity_percent = percent_change(before->intensity, after->intensity);
    }
    if (roof_bytes_differ_in_kind(before, after))
        change.bytes_percent = change.intensity_percent = NAN;
    change.verdict = "untimed";
    if (!isfinite(change.time_percent))
        return change;
    change.noise_percent = 100 * fmax(noise_ns(before), noise_ns(after)) / before->time_ns;
    change.verdict = change.time_percent > 0 ? "slower" : "faster";
    if (fabs(change.time_percent) > change.noise_percent)
        return change;
    change.verdict = change.launches_percent > 0 ? "more" : "fewer";
    if (!(fabs(change.launches_percent) > STEADY_NOISE_PERCENT))
        change.verdict = "same";
    return change;
}

static int compare_effects(const void *left, const void *right)
{
    const struct roof_change *a = left, *b = right;
    int order = b->regression - a->regression;
    order = order ? order : roof_order_falling(fabs(a->effect_ns), fabs(b->effect_ns));
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : roof_shape_order(roof_change_row(a), roof_change_row(b));
}

static void judge_total(struct roof_comparison *all, double limit_percent)
{
    double noise = 0;
    for (size_t i = 0; i < all->count; i++) {
        const struct roof_change *change = &all->changes[i];
        const struct roof_row *before = change->pair.before, *after = change->pair.after;
        if (only_waits(before) || only_waits(after) || !roof_known(change->effect_ns))
            continue;
        all->before_ns += typical_ns(before);
        all->after_ns += typical_ns(after);
        if (after)
            noise += noise_ns(after) * after->launches;
    }
    double expected_ns = all->length_ratio * all->before_ns;
    all->total_percent = percent_change(expected_ns, all->after_ns);
    all->total_regression =
        all->total_percent > limit_percent && all->after_ns - expected_ns > noise;
}

struct roof_comparison roof_compare(const struct roof_groups *before,
                                    const struct roof_groups *after, double limit_percent)
{
    struct roof_comparison all = {0};
    struct roof_pair *pairs = roof_pairs_make(before, after, &all.count);
    all.length_ratio = find_length_ratio(pairs, all.count);
    all.changes = roof_array(all.count, sizeof *all.changes);
    for (size_t i = 0; i < all.count; i++)
        all.changes[i] = judge(pairs[i], after->by, all.length_ratio);
    free(pairs);
    judge_total(&all, limit_percent);

    for (size_t i = 0; i < all.count; i++) {
        struct roof_change *change = &all.changes[i];
        if (strcmp(change->verdict, "slower") != 0 || only_waits(change->pair.after))
            continue;
        change->regression = change->time_percent > limit_percent &&
                             change->lost_ns >= NEGLIGIBLE_SHARE * all.after_ns;
        all.regressions += change->regression;
    }
    qsort(all.changes, all.count, sizeof *all.changes, compare_effects);
    return all;
}
