#include "collector/profile/estimate.h"

#include <math.h>
#include <string.h>

#include "collector/profile/profile.h"
#include "collector/thresholds.h"
#include "roofline/model/row.h"

#define MAX_USED 512
/* Loose samples give a mean for all of a group's launches, which is scaled this far at most. */
#define LOOSE_RATIO (2 * DISTURBED_RATIO)

struct points {
    size_t count, read;   /* Those that are read come first. */
    enum quality quality; /* the worst among them */
    bool loose, by_twins, in_window;
    bool differ_by_work; /* and not just by noise, if their values differ */
    double least_ns, most_ns;
    const struct sample *samples[MAX_USED];
    double ns[MAX_USED];
};

/* Which samples may stand for a band. */
struct filter {
    struct band band;
    double usual_ns;
    enum role role;
    bool with_unread;
    enum quality worst;
    double ratio; /* by which their durations may lie outside the band */
    bool with_last_resorts;
};

static bool is_usable(const struct sample *sample, enum role role, bool with_unread)
{
    return sample->roles & role_bit(role) && (sample->is_read || with_unread);
}

/*
 * A twin's own time would put its counts at too long a duration, and so bend the line. So would a
 * loose sample among those of traffic, since the others have durations of their own.
 */
static bool is_last_resort(const struct sample *sample, enum role role)
{
    return sample_has_time_of_twin(sample) || (role == ROLE_TRAFFIC && sample_is_loose(sample));
}

static void add_point(struct points *points, const struct sample *sample, double nanoseconds)
{
    size_t last = points->count++, at = sample->is_read ? points->read++ : last;
    if (at != last) {
        points->samples[last] = points->samples[at];
        points->ns[last] = points->ns[at];
    }
    points->samples[at] = sample;
    points->ns[at] = nanoseconds;
}

static void gather(const struct group *group, struct filter filter, struct points *points)
{
    points->least_ns = INFINITY;
    points->most_ns = 0;
    points->count = points->read = 0;
    points->loose = points->in_window = false;
    points->by_twins = true;
    points->quality = QUALITY_WARM;
    for (const struct sample *sample = group->samples; sample && points->count < MAX_USED;
         sample = sample->next) {
        if (!is_usable(sample, filter.role, filter.with_unread) || sample->quality < filter.worst)
            continue;
        double duration = sample_duration(sample);
        double nearest = fmin(fmax(duration, filter.band.least_ns), filter.band.most_ns);
        bool loose = sample_is_loose(sample);
        if ((!filter.with_last_resorts && is_last_resort(sample, filter.role)) ||
            !(isnan(filter.usual_ns) || (isnan(duration) && !sample->is_read) ||
              durations_within(duration, nearest, loose ? LOOSE_RATIO : filter.ratio)))
            continue;
        duration = isnan(duration) ? filter.usual_ns : duration;
        add_point(points, sample, duration);
        points->least_ns = fmin(points->least_ns, duration);
        points->most_ns = fmax(points->most_ns, duration);
        points->loose |= loose;
        points->by_twins &= sample->by_twin;
        points->in_window |= !sample->is_read && !sample->by_twin;
        points->quality = sample->quality < points->quality ? sample->quality : points->quality;
    }
}

/* Of the durations that they span. */
static double nearest_to(const struct points *points, double nanoseconds)
{
    return fmin(fmax(nanoseconds, points->least_ns), points->most_ns);
}

static double distance_of(const struct points *points, double usual_ns)
{
    double gap = fabs(usual_ns - nearest_to(points, usual_ns)) - JITTER_NS;
    return !points->count ? INFINITY : points->loose ? 0 : fmax(0, gap / usual_ns - JITTER_SHARE);
}

/* Worse samples, and those from outside the band, are used only where they come nearer.
 * Returns whether any is within reach. */
static bool choose(const struct group *group, struct filter filter, struct points *points)
{
    struct filter best = filter;
    double least = INFINITY, ratios[] = {1 + JITTER_SHARE, filter.ratio};
    for (int attempt = 0; attempt < 2 * (QUALITY_WARM + 1) && least > GOOD_ENOUGH; attempt++) {
        filter.worst = QUALITY_WARM - attempt % (QUALITY_WARM + 1);
        filter.ratio = ratios[attempt / (QUALITY_WARM + 1)];
        gather(group, filter, points);
        if (distance_of(points, filter.usual_ns) < least - GOOD_ENOUGH) {
            least = distance_of(points, filter.usual_ns);
            best = filter;
        }
    }
    if (best.worst != filter.worst || best.ratio != filter.ratio)
        gather(group, best, points);
    return points->count &&
           (isnan(filter.usual_ns) || points->loose ||
            durations_within(filter.usual_ns, nearest_to(points, filter.usual_ns), ratios[1]));
}

struct line {
    double mean_ns, mean, slope;
    double least, most, squared_residuals;
};

/*
 * A straight line through the values. As their durations come down to jitter, its slope goes to 0;
 * or, for counts that differ by their work, to that of work which is in proportion to time.
 */
static struct line fit(const struct points *points, const double *values)
{
    struct line line = {.least = values[0], .most = values[0]};
    double count = (double)points->read, offset = 0, variance = 0, covariance = 0;
    for (size_t i = 0; i < points->read; i++) {
        line.mean_ns += points->ns[i] / count;
        offset += (values[i] - values[0]) / count; /* so that equal values stay exact */
        line.least = fmin(line.least, values[i]);
        line.most = fmax(line.most, values[i]);
    }
    line.mean = values[0] + offset;
    for (size_t i = 0; i < points->read; i++) {
        variance += pow(points->ns[i] - line.mean_ns, 2);
        covariance += (points->ns[i] - line.mean_ns) * (values[i] - line.mean);
    }
    bool differ = points->differ_by_work && line.most - line.least > WORK_VARIES * line.most;
    double jitter = pow(JITTER_SHARE * line.mean_ns + JITTER_NS, 2);
    covariance += differ ? jitter * line.mean / line.mean_ns : 0;
    if (covariance != 0 && !isnan(covariance))
        line.slope = covariance / (variance + jitter);
    for (size_t i = 0; i < points->read; i++)
        line.squared_residuals += pow(
            values[i] - line.mean - (line.slope ? line.slope * (points->ns[i] - line.mean_ns) : 0),
            2);
    return line;
}

/*
 * The mean of loose samples is off by the luck of their draw. Where successive launches do the same
 * work, as a model's layers do, the durations around the samples show that luck.
 */
static double luck_of(const struct points *points, const double *values, struct line line)
{
    double leads[MAX_USED], mean_lead = 0, covariance = 0;
    double variance = pow(ERROR_OF_VARYING_WORK * line.mean_ns, 2); /* Few samples show no slope. */
    for (size_t i = 0; i < points->read; i++) {
        const struct sample *sample = points->samples[i];
        double lead = (sample->before_ns + sample->after_ns) / 2 - points->ns[i];
        leads[i] = sample_is_loose(sample) && !isnan(lead) ? lead : 0;
        mean_lead += leads[i] / (double)points->read;
    }
    for (size_t i = 0; i < points->read; i++) {
        variance += pow(leads[i] - mean_lead, 2);
        covariance += (leads[i] - mean_lead) * (values[i] - line.mean);
    }
    return mean_lead * fmin(fmax(covariance / variance, 0), line.mean / line.mean_ns);
}

static double value_at(const struct points *points, int quantity, double nanoseconds, bool loose)
{
    double values[MAX_USED] = {0};
    for (size_t i = 0; i < points->read; i++)
        values[i] = points->samples[i]->values[quantity];
    struct line line = fit(points, values);
    if (quantity_combination(quantity) == ROOF_COMBINE_MAXIMUM)
        return line.most;
    if (quantity_combination(quantity) == ROOF_COMBINE_RATIO || !(line.most > line.least) ||
        isnan(nanoseconds))
        return line.mean;
    return fmax(0, loose ? (line.mean - luck_of(points, values, line)) * nanoseconds / line.mean_ns
                         : line.mean + line.slope * (nanoseconds - line.mean_ns));
}

/* The role's main quantities together. */
static double total_of(const struct sample *sample, enum role role)
{
    double total = 0;
    for (int quantity = 0; quantity <= QUANTITY_FOOTPRINT_WRITE; quantity++)
        total += quantity_role(quantity) == role ? fmax(sample->values[quantity], 0) : 0;
    return total;
}

/* Few samples can't show their own scatter, so one more with the scatter to be expected is added.
 */
static void weigh_scatter(const struct points *points, struct band band, enum role role,
                          struct evidence *evidence)
{
    double totals[MAX_USED] = {0}, noise = role == ROLE_TRAFFIC ? TRAFFIC_NOISE_BYTES : 1;
    for (size_t i = 0; i < points->read; i++)
        totals[i] = total_of(points->samples[i], role);
    struct line line = fit(points, totals);
    double expected = role == ROLE_TRAFFIC ? ERROR_OF_TRAFFIC : 0;
    if (band.varies && (line.most > 0 || role != ROLE_TENSOR || !points->read))
        expected = ERROR_OF_VARYING_WORK;
    double seen = line.squared_residuals / pow(line.mean + noise, 2) *
                  (points->read ? (double)points->count / (double)points->read : 0);
    evidence->scatter = sqrt(seen + expected * expected) / (double)points->count;
    evidence->varies = line.most - line.least >
                       (role == ROLE_TRAFFIC ? TRAFFIC_VARIES : WORK_VARIES) * (line.most + noise);
}

static bool exact_counts_differ(const struct group *group, struct band band, enum role role)
{
    double least = INFINITY, most = 0;
    for (const struct sample *sample = group->samples; sample; sample = sample->next) {
        double duration = sample_duration(sample);
        if (is_usable(sample, role, false) && duration >= band.least_ns &&
            duration <= band.most_ns) {
            least = fmin(least, total_of(sample, role));
            most = fmax(most, total_of(sample, role));
        }
    }
    return most - least > WORK_VARIES * most;
}

/*
 * Where work grows, the band's mean follows only half as fast, and would call for a second sample
 * when few launches are left to give it. Clocks drift too, so traffic waits for exact counts.
 */
static double distance_of_drift(const struct group *group, struct band band,
                                const struct points *points)
{
    double recent = group->durations.recent_ns;
    return points->differ_by_work && recent >= band.least_ns && recent <= band.most_ns
               ? distance_of(points, recent)
               : 0;
}

static struct evidence estimate_own(const struct profile *profile, const struct group *group,
                                    struct band band, enum role role, double *values)
{
    struct evidence evidence = {0};
    for (const struct sample *sample = group->samples; sample; sample = sample->next)
        evidence.taken += is_usable(sample, role, !values);
    bool disturbed = group_is_disturbed(profile, group), concurrent = group_is_concurrent(group);
    double reach = disturbed ? DISTURBED_RATIO : REACH_RATIO;
    double usual_ns = disturbed ? band.median_ns : band.mean_ns;
    struct points points;
    points.count = 0;
    struct filter filter = {band, usual_ns, role, !values, .ratio = reach};
    bool found = evidence.taken && choose(group, filter, &points);
    filter.with_last_resorts = true;
    if (!found && !(evidence.taken && choose(group, filter, &points)))
        return evidence;
    points.differ_by_work = role != ROLE_TRAFFIC ||
                            exact_counts_differ(group, band, ROLE_ARITHMETIC) ||
                            exact_counts_differ(group, band, ROLE_TENSOR);
    evidence.used = (unsigned)points.count;
    evidence.unread = points.in_window;
    evidence.by_twins = points.by_twins;
    evidence.quality = points.quality;
    if (!concurrent)
        evidence.distance =
            fmax(distance_of(&points, usual_ns), distance_of_drift(group, band, &points));
    weigh_scatter(&points, band, role, &evidence);
    evidence.scaled = points.loose && evidence.varies &&
                      !durations_within(usual_ns, nearest_to(&points, usual_ns), SAME_WORK_RATIO);
    for (int quantity = 0; values && quantity < quantity_count(); quantity++) {
        if (quantity_role(quantity) == role)
            values[quantity] =
                value_at(&points, quantity, concurrent ? NAN : usual_ns, points.loose);
    }
    return evidence;
}

/*
 * Libraries leave stale bytes in their arguments, and under capture a framework passes some in
 * another way. A short kernel's duration says little.
 */
static bool may_borrow(const struct group *group, double duration_ns)
{
    const struct family *family = group->family;
    return family->coarsened || group->in_graph ||
           (duration_ns >= ROOF_SHORT_NS &&
            (family->kernel->from_library || family->group_count >= MANY_GROUPS));
}

struct match {
    const struct sample *sample;
    double scale, distance;
};

static struct match compare(const struct group *group, double duration, const struct sample *sample)
{
    struct geometry ours = group->geometry, theirs = sample->cell->group->geometry;
    double by_grid = geometry_blocks(&ours) / geometry_blocks(&theirs),
           other = sample_duration(sample);
    double gap = fmax(0, fabs(other - duration) - JITTER_NS) / duration;
    if (memcmp(ours.block, theirs.block, sizeof ours.block) != 0 ||
        ours.attributes != theirs.attributes || isnan(other))
        return (struct match){0};
    if (by_grid == 1 && gap <= 2 * JITTER_SHARE)
        return (struct match){sample, 1, gap / 2};
    if (!group->family->coarsened || gap > LONGEST_SCALING || fabs(by_grid - 1) > LONGEST_SCALING)
        return (struct match){0};
    double scale = by_grid == 1 ? duration / other : by_grid;
    return (struct match){sample, scale, JITTER_SHARE + fabs(scale - 1) / 8 + gap / 8};
}

struct evidence estimate(const struct profile *profile, const struct group *group, struct band band,
                         enum role role, double *values)
{
    struct evidence own = estimate_own(profile, group, band, role, values);
    if (own.used || isnan(band.mean_ns) || !may_borrow(group, band.mean_ns))
        return own;
    struct match best = {0};
    for (const struct sample *sample = group->family->samples; sample;
         sample = sample->next_in_family) {
        if (sample->cell->group == group || !is_usable(sample, role, !values))
            continue;
        struct match match = compare(group, band.mean_ns, sample);
        if (match.sample && (!best.sample || match.distance < best.distance))
            best = match;
    }
    if (!best.sample)
        return own;
    struct evidence lent = estimate_own(profile, best.sample->cell->group,
                                        band_at(sample_duration(best.sample)), role, values);
    for (int quantity = 0; values && quantity < quantity_count(); quantity++) {
        if (quantity_role(quantity) == role && quantity_combination(quantity) == ROOF_COMBINE_SUM)
            values[quantity] *= best.scale;
    }
    lent.taken = own.taken;
    lent.borrowed = true;
    lent.scaled |= best.scale != 1;
    lent.distance = best.distance;
    return lent;
}
