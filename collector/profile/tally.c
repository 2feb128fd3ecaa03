#include "collector/profile/tally.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collector/code/traits.h"

/* The GPU has some DRAM traffic of its own. */
#define TRAFFIC_NOISE_BYTES 1e6F
#define DURATION_NOISE_NS 2000

bool tally_prepare(const struct plan *plan, struct group *group)
{
    if (group->tally)
        return true;
    struct tally *tally = calloc(1, sizeof *tally + plan->term_count * sizeof *tally->sums +
                                        plan->pass_count * sizeof *tally->passes);
    if (!tally)
        return false;
    tally->passes = (struct pass_tally *)(tally->sums + plan->term_count);
    group->tally = tally;
    group->next_tallied = group->function->tallied_groups;
    group->function->tallied_groups = group;
    return true;
}

bool tally_credible(const struct recipe *recipe, const double *values)
{
    for (size_t i = 0; i < recipe->set.count; i++) {
        const char *name = recipe->set.names[i];
        bool sentinel = strcmp(name, HARDWARE_SENTINEL) == 0 || strcmp(name, PATCHED_SENTINEL) == 0;
        /* A ratio of two zeros is NaN by right, and only ROOF_METRICS can ask for ratios. */
        const char *rollup = strrchr(name, '.');
        bool count = rollup && strcmp(rollup, ".sum") == 0;
        if (sentinel ? !(values[i] > 0) : count && isnan(values[i]))
            return false;
    }
    return true;
}

static bool is_main_quantity(int quantity)
{
    return quantity == QUANTITY_DRAM_READ || quantity == QUANTITY_DRAM_WRITE ||
           quantity == QUANTITY_BRANCHES || quantity < ROOF_WORK_KINDS;
}

static void add_pass(const struct plan *plan, struct tally *tally, size_t pass,
                     const struct recipe *recipe, const double *values, enum quality quality)
{
    struct pass_tally *state = &tally->passes[pass];
    if (quality < state->quality)
        return;
    if (quality > state->quality)
        *state = (struct pass_tally){
            .pending = state->pending, .pending_warm = state->pending_warm, .quality = quality};
    double main_value = 0;
    for (size_t i = 0; i < plan->term_count; i++) {
        const struct term *term = &plan->terms[i];
        if (term->pass != pass)
            continue;
        double value = values[metric_set_find(&recipe->set, term->name)];
        tally->sums[i] = (state->samples ? tally->sums[i] : 0) + value;
        main_value += is_main_quantity(term->quantity) ? value : 0;
    }
    state->least = state->samples ? fminf(state->least, (float)main_value) : (float)main_value;
    state->most = fmaxf(state->most, (float)main_value);
    state->samples++;
}

uint64_t tally_taken(const struct plan *plan, const struct group *group)
{
    uint64_t taken = 0;
    for (size_t pass = 0; group->tally && pass < plan->pass_count; pass++)
        taken |= group->tally->passes[pass].samples ? pass_bit(pass) : 0;
    return taken;
}

/* The sum of a quantity's terms in the passes that have samples. */
static double measured(const struct plan *plan, const struct group *group, int quantity)
{
    double sum = 0;
    for (size_t i = 0; group->tally && i < plan->term_count; i++) {
        const struct term *term = &plan->terms[i];
        uint32_t samples = group->tally->passes[term->pass].samples;
        if (term->quantity == quantity && samples &&
            (!term->trait || group->function->code.traits & term->trait))
            sum += term->weight * group->tally->sums[i] / samples;
    }
    return sum;
}

static bool covers(uint64_t have, uint64_t need)
{
    return need && (have & need) == need;
}

enum tensor_use {
    TENSOR_UNKNOWN,
    TENSOR_UNUSED,
    TENSOR_USED
};

static enum tensor_use tensor_use(const struct plan *plan, const struct group *group)
{
    if (!covers(tally_taken(plan, group), plan->of_quantity[QUANTITY_TENSOR_INSTRUCTIONS]))
        return TENSOR_UNKNOWN;
    return measured(plan, group, QUANTITY_TENSOR_INSTRUCTIONS) > 0.5 ? TENSOR_USED : TENSOR_UNUSED;
}

static uint64_t tensor_passes_with_work(const struct plan *plan, const struct group *group)
{
    uint64_t passes = 0;
    for (size_t pass = 0; group->tally && pass < plan->pass_count; pass++)
        passes |= group->tally->passes[pass].most > 0 ? pass_bit(pass) : 0;
    return passes & plan->of_role[ROLE_TENSOR];
}

static bool agree(const struct plan *plan, const struct group *one, const struct group *other,
                  int quantity, double tolerance, double noise)
{
    double value = measured(plan, one, quantity);
    return fabs(measured(plan, other, quantity) - value) <= tolerance * value + noise;
}

static bool has_basic_passes(const struct plan *plan, const struct group *group)
{
    return covers(tally_taken(plan, group),
                  plan->of_role[ROLE_TRAFFIC] | plan->of_role[ROLE_ARITHMETIC]);
}

static bool compute_alike(const struct plan *plan, const struct group *one,
                          const struct group *other)
{
    static const int quantities[] = {QUANTITY_BRANCHES, ROOF_FP64, ROOF_FP32, ROOF_FP16};
    bool alike = true;
    for (size_t i = 0; i < sizeof quantities / sizeof *quantities; i++)
        alike &= agree(plan, one, other, quantities[i], 1e-4, 0);
    return alike;
}

/* Equal instructions are not enough: a stride changes only the traffic and the time. */
static bool has_twin(const struct plan *plan, const struct group *group)
{
    for (const struct group *other = group->function->tallied_groups; other;
         other = other->next_tallied) {
        if (groups_are_siblings(group, other) && has_basic_passes(plan, other) &&
            compute_alike(plan, group, other) && agree(plan, group, other, QUANTITY_L1, 0.01, 0) &&
            agree(plan, group, other, QUANTITY_L2, 0.1, TRAFFIC_NOISE_BYTES) &&
            agree(plan, group, other, QUANTITY_DURATION, 0.1, DURATION_NOISE_NS))
            return true;
    }
    return false;
}

void tally_add(const struct plan *plan, struct group *group, const struct recipe *recipe,
               const double *values, enum quality quality)
{
    bool had_basic_passes = has_basic_passes(plan, group);
    for (size_t pass = 0; pass < plan->pass_count; pass++) {
        if (recipe->passes & pass_bit(pass))
            add_pass(plan, group->tally, pass, recipe, values, quality);
    }
    group->function->duplicates +=
        !had_basic_passes && has_basic_passes(plan, group) && has_twin(plan, group);
    if (tensor_use(plan, group) == TENSOR_USED) {
        group->function->tensor_passes_tried |=
            tally_taken(plan, group) & plan->of_role[ROLE_TENSOR];
        group->function->tensor_passes_used |= tensor_passes_with_work(plan, group);
    }
}

/*
 * A kernel's tensor types are fixed in its code, so a pass that showed nothing on one launch with
 * tensor work is spared its other groups, and in code of one type the pass that shows it is the
 * last. A group whose tensor instructions remain unexplained takes every pass itself.
 */
static uint64_t tensor_passes_needed(const struct plan *plan, const struct group *group)
{
    uint64_t all = plan->of_role[ROLE_TENSOR];
    const struct function *function = group->function;
    bool has_one_type =
        (function->code.traits & (TRAIT_TENSOR | TRAIT_TENSOR_MIXED)) == TRAIT_TENSOR;
    uint64_t likely = function->tensor_passes_used;
    if (!likely || !has_one_type)
        likely |= all & ~function->tensor_passes_tried;
    bool unexplained =
        !(likely & ~tally_taken(plan, group)) && !tensor_passes_with_work(plan, group);
    return unexplained ? all : likely;
}

uint64_t tally_needed(const struct plan *plan, const struct group *group)
{
    return plan->without_tensor.passes |
           (tensor_use(plan, group) == TENSOR_USED ? tensor_passes_needed(plan, group) : 0);
}

static double tensor_value(const struct plan *plan, const struct group *group, int kind)
{
    uint64_t taken = tally_taken(plan, group), passes = plan->of_quantity[kind];
    switch (tensor_use(plan, group)) {
    case TENSOR_UNUSED:
        return measured(plan, group, kind);
    case TENSOR_USED:
        /* A chip that counts some types and has no metric for this one has no such unit. */
        if (!plan->of_role[ROLE_TENSOR] || passes & tensor_passes_needed(plan, group) & ~taken)
            return NAN;
        return measured(plan, group, kind);
    default:
        return covers(taken, passes) ? measured(plan, group, kind) : NAN;
    }
}

double tally_value(const struct plan *plan, const struct group *group, int quantity)
{
    if (quantity_is_tensor_work(quantity))
        return tensor_value(plan, group, quantity);
    uint64_t taken = tally_taken(plan, group);
    if (!covers(taken, plan->of_quantity[quantity]))
        return NAN;
    double value = measured(plan, group, quantity);
    /*
     * Restoring memory for a replay leaves L2 full of dirty lines, and the kernel is charged with
     * writing them back. It can't have caused more writing than it did itself.
     */
    if (quantity == QUANTITY_DRAM_WRITE &&
        tally_quality(plan, group, ROLE_TRAFFIC) != QUALITY_WARM &&
        covers(taken, plan->of_quantity[QUANTITY_L2_WRITTEN]))
        value = fmin(value, measured(plan, group, QUANTITY_L2_WRITTEN));
    return value;
}

double tally_spread(const struct plan *plan, const struct group *group, enum role role)
{
    double spread = 0;
    for (size_t pass = 0; group->tally && pass < plan->pass_count; pass++) {
        const struct pass_tally *state = &group->tally->passes[pass];
        if (plan->of_role[role] & pass_bit(pass) && state->most > 0)
            spread =
                fmax(spread, (state->most - state->least) /
                                 (state->most + (role == ROLE_TRAFFIC ? TRAFFIC_NOISE_BYTES : 0)));
    }
    return spread;
}

enum quality tally_quality(const struct plan *plan, const struct group *group, enum role role)
{
    enum quality worst = QUALITY_NONE;
    for (size_t pass = 0; group->tally && pass < plan->pass_count; pass++) {
        const struct pass_tally *state = &group->tally->passes[pass];
        bool empty_tensor_pass = role == ROLE_TENSOR && !(state->most > 0);
        if (plan->of_role[role] & pass_bit(pass) && state->samples && !empty_tensor_pass &&
            (worst == QUALITY_NONE || state->quality < worst))
            worst = state->quality;
    }
    return worst;
}
