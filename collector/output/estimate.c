#include "collector/output/estimate.h"

#include <math.h>
#include <string.h>

#include "collector/profile/matching.h"

/* A kernel with more groups than this has arguments that change without changing its work. */
#define MANY_GROUPS 16
#define WORK_TOLERANCE 0.002
#define BYTES_TOLERANCE 0.05
#define BYTES_NOISE 65536
#define DURATION_TOLERANCE 0.08
#define DURATION_NOISE_NS 600

static bool was_replayed(const struct plan *plan, const struct group *group)
{
    for (enum role role = ROLE_TRAFFIC; role <= ROLE_ARITHMETIC; role++) {
        if (tally_quality(plan, group, role) == QUALITY_REPLAYED)
            return true;
    }
    return false;
}

static bool grows_with_size(int quantity)
{
    return quantity < QUANTITY_EXTRA && quantity != QUANTITY_DURATION &&
           quantity != QUANTITY_CYCLES;
}

/* Fills in what the group lacks of these passes. Returns whether it then has them all. */
static bool borrow(const struct plan *plan, struct estimate *estimate, uint64_t passes)
{
    const struct group *group = estimate->group;
    if (group_has(plan, group, passes))
        return true;
    struct match match = {0};
    if (estimate->duration_ns >= SHORT_KERNEL_NS || group->in_graph ||
        matching_is_plausible(group->function))
        match = matching_find(plan, group, passes);
    if (!match.group)
        return false;
    for (int quantity = 0; quantity < QUANTITIES; quantity++) {
        bool tensor = quantity_is_tensor_work(quantity);
        if (isnan(estimate->values[quantity]) &&
            (tensor ? plan->of_role[ROLE_TRAFFIC] : plan->of_quantity[quantity]) & passes)
            estimate->values[quantity] = (grows_with_size(quantity) ? match.scale : 1) *
                                         tally_value(plan, match.group, quantity);
    }
    if (passes & plan->of_role[ROLE_TRAFFIC] || !estimate->counted)
        estimate->counted = match.group;
    estimate->source = SOURCE_MATCHED;
    estimate->scaled |= match.scale != 1;
    return true;
}

struct estimate estimate_of(const struct plan *plan, const struct group *group)
{
    struct estimate estimate = {
        .group = group, .source = SOURCE_TIMED, .duration_ns = group_duration(plan, group)};
    if (plan && tally_taken(plan, group)) {
        estimate.counted = group;
        estimate.source = was_replayed(plan, group) ? SOURCE_REPLAYED : SOURCE_COUNTED;
    }
    for (int quantity = 0; quantity < QUANTITIES; quantity++) {
        bool countable =
            estimate.counted && (quantity < ROOF_WORK_KINDS || plan->of_quantity[quantity]);
        estimate.values[quantity] = countable ? tally_value(plan, group, quantity) : NAN;
    }
    if (plan) {
        estimate.complete = borrow(plan, &estimate, plan->patching);
        estimate.complete &= borrow(plan, &estimate, ~plan->patching);
    }
    return estimate;
}

static bool near(double one, double other, double tolerance, double noise)
{
    return isnan(one) ? isnan(other) : fabs(one - other) <= tolerance * fmax(one, other) + noise;
}

bool estimate_same_work(const struct estimate *one, const struct estimate *other)
{
    if (!geometry_equal(&one->group->geometry, &other->group->geometry) ||
        (one->source == SOURCE_MATCHED) != (other->source == SOURCE_MATCHED) ||
        one->scaled != other->scaled ||
        (!one->complete && one->group->function->group_count <= MANY_GROUPS) ||
        !near(one->duration_ns, other->duration_ns, DURATION_TOLERANCE, DURATION_NOISE_NS))
        return false;
    const double *ours = one->values, *theirs = other->values;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (!near(ours[kind], theirs[kind], WORK_TOLERANCE, 0))
            return false;
    }
    return near(ours[QUANTITY_BRANCHES], theirs[QUANTITY_BRANCHES], BYTES_TOLERANCE, 0) &&
           near(ours[QUANTITY_DRAM_READ] + ours[QUANTITY_DRAM_WRITE],
                theirs[QUANTITY_DRAM_READ] + theirs[QUANTITY_DRAM_WRITE], BYTES_TOLERANCE,
                BYTES_NOISE);
}
