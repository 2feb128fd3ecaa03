#include "collector/sources/readings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collector/code/traits.h"
#include "collector/thresholds.h"

#define FAILURES_OF_UNCOUNTABLE 2

struct progress {
    /* Of a kernel: the tensor passes that were taken on a launch with tensor instructions, and
     * those that showed work. Its tensor types are fixed in its code. */
    uint64_t tried, used;
    /* Of a group: the passes of a role that has several, until it has all that it needs. */
    uint64_t taken;
    double taken_ns, sums[QUANTITIES];
    unsigned failures;
};

static const struct progress *progress_of(const struct readings *readings, const void *owner)
{
    static const struct progress none;
    const struct progress *progress = map_get(&readings->progress, (uintptr_t)owner);
    return progress ? progress : &none;
}

static struct progress *progress_for(struct readings *readings, const void *owner)
{
    static struct progress lost;
    struct progress *progress = map_get(&readings->progress, (uintptr_t)owner);
    if (!progress && (progress = calloc(1, sizeof *progress)))
        map_put(&readings->progress, (uintptr_t)owner, progress);
    return progress ? progress : memset(&lost, 0, sizeof lost);
}

void readings_note_failure(struct readings *readings, const struct group *group)
{
    progress_for(readings, group)->failures++;
}

bool readings_have_failed(const struct readings *readings, const struct group *group)
{
    return progress_of(readings, group)->failures >= FAILURES_OF_UNCOUNTABLE;
}

/* Until its traffic pass is read, the kernel's code is the best guess. */
static bool runs_tensor_instructions(const struct group *group)
{
    for (const struct sample *sample = group->samples; sample; sample = sample->next) {
        if (sample->roles & role_bit(ROLE_TRAFFIC) &&
            (sample->is_read ? sample->values[QUANTITY_TENSOR_INSTRUCTIONS] > 0.5
                             : kernel_of(group)->code.traits & TRAIT_TENSOR))
            return true;
    }
    return false;
}

/* In code of one tensor type, the pass that shows it is the only one needed. */
static uint64_t passes_needed(const struct readings *readings, const struct group *group,
                              enum role role)
{
    const struct kernel *kernel = kernel_of(group);
    const struct progress *known = progress_of(readings, kernel);
    uint64_t all = readings->plan->of_role[role] & ~readings->plan->replay_only;
    if (role != ROLE_TENSOR || !known->used)
        return all;
    bool has_one_type = (kernel->code.traits & (TRAIT_TENSOR | TRAIT_TENSOR_MIXED)) == TRAIT_TENSOR;
    return known->used | (has_one_type ? 0 : all & ~known->tried);
}

int readings_next_pass(const struct readings *readings, const struct group *group, enum role role)
{
    if (role == ROLE_TENSOR && !runs_tensor_instructions(group))
        return -1;
    uint64_t needed = passes_needed(readings, group, role);
    uint64_t left = needed & ~progress_of(readings, group)->taken;
    uint64_t untried = left & ~progress_of(readings, kernel_of(group))->tried;
    return needed ? __builtin_ctzll(untried ? untried : left ? left : needed) : -1;
}

static bool is_credible(const struct recipe *recipe, const double *counts)
{
    for (size_t i = 0; i < recipe->set.count; i++) {
        const char *name = recipe->set.names[i];
        bool sentinel = strcmp(name, HARDWARE_SENTINEL) == 0 || strcmp(name, PATCHED_SENTINEL) == 0;
        /* A ratio of two zeros is NaN by right, and no count is a ratio. */
        const char *rollup = strrchr(name, '.');
        bool count = rollup && strcmp(rollup, ".sum") == 0;
        if (sentinel ? !(counts[i] > 0) : count && isnan(counts[i]))
            return false;
    }
    return true;
}

/* Returns the passes that showed anything. */
static uint64_t add_terms(const struct plan *plan, const struct recipe *recipe,
                          const double *counts, unsigned traits, double *sums)
{
    uint64_t showing = 0;
    for (const struct term *term = plan->terms; term < plan->terms + plan->term_count; term++) {
        if (!(recipe->passes & pass_bit(term->pass)) || (term->trait && !(traits & term->trait)))
            continue;
        double value = counts[metric_set_find(&recipe->set, term->name)];
        sums[term->quantity] += term->weight * value;
        showing |= value > 0 ? pass_bit(term->pass) : 0;
    }
    return showing;
}

/* Adds what the group's earlier launches gave for this role. Returns whether it is then whole. */
static bool join_earlier_passes(struct readings *readings, const struct sample *sample,
                                uint64_t pass, bool showed, double *values)
{
    const struct group *group = sample->cell->group;
    enum role role = (enum role)__builtin_ctz(sample->roles);
    uint64_t needed = passes_needed(readings, group, role), all = readings->plan->of_role[role];
    if (!(needed & ~pass) && !(progress_of(readings, group)->taken & all))
        return true;
    struct progress *progress = progress_for(readings, group);
    bool afresh = progress->taken & pass ||
                  (showed && progress->taken_ns > 0 && sample->own_ns > 0 &&
                   !durations_within(progress->taken_ns, sample->own_ns, SAME_WORK_RATIO));
    progress->taken = (afresh ? progress->taken & ~all : progress->taken) | pass;
    progress->taken_ns = showed ? sample->own_ns : progress->taken_ns;
    bool whole = !(needed & ~progress->taken);
    for (int quantity = 0; quantity < QUANTITIES; quantity++) {
        if (quantity_role(quantity) == role) {
            values[quantity] += afresh ? 0 : progress->sums[quantity];
            progress->sums[quantity] = whole ? 0 : values[quantity];
        }
    }
    progress->taken &= whole ? ~all : ~0ULL;
    progress->taken_ns = whole ? 0 : progress->taken_ns;
    return whole;
}

/* Returns the sample's roles, with the tensor work if the traffic pass rules that out. */
static unsigned finish_traffic(struct readings *readings, struct sample *sample, double *values)
{
    static const int with_twin_bytes[] = {QUANTITY_L1, QUANTITY_L2, QUANTITY_L2_WRITTEN};
    for (size_t i = 0; i < 3; i++)
        values[with_twin_bytes[i]] -= fmin(sample->twin_bytes, values[with_twin_bytes[i]]);
    /*
     * Restoring memory for a replay, or beginning a pass, leaves L2 full of dirty lines, and the
     * kernel is charged with writing them back. It can't have caused more writing than it did.
     */
    if (sample->quality != QUALITY_WARM &&
        values[QUANTITY_L2_WRITTEN] < values[QUANTITY_DRAM_WRITE])
        values[QUANTITY_DRAM_WRITE] = values[QUANTITY_L2_WRITTEN];
    if (values[QUANTITY_DURATION] > readings->longest_ns) {
        readings->longest_ns = values[QUANTITY_DURATION];
        readings->clock_mhz = 1e3 * values[QUANTITY_CYCLES] / values[QUANTITY_DURATION];
    }
    return sample->roles |
           (values[QUANTITY_TENSOR_INSTRUCTIONS] <= 0.5 ? role_bit(ROLE_TENSOR) : 0);
}

bool readings_fill(struct readings *readings, struct sample *sample, const struct recipe *recipe,
                   const double *counts)
{
    if (!is_credible(recipe, counts))
        return false;
    const struct plan *plan = readings->plan;
    const struct kernel *kernel = kernel_of(sample->cell->group);
    size_t timer = metric_set_find(&recipe->set, HARDWARE_SENTINEL);
    if (timer < recipe->set.count && isnan(sample->own_ns))
        sample_set_duration(sample, counts[timer]);

    /* A chip that has no metric for a tensor type has no such unit. */
    double values[QUANTITIES];
    bool replayed = sample->quality == QUALITY_REPLAYED;
    for (int quantity = 0; quantity < QUANTITIES; quantity++)
        values[quantity] = plan->of_quantity[quantity] & ~(replayed ? 0 : plan->replay_only) ||
                                   quantity_is_tensor_work(quantity)
                               ? 0
                               : NAN;
    uint64_t showing = add_terms(plan, recipe, counts, kernel->code.traits, values);
    uint64_t tensor = recipe->passes & plan->of_role[ROLE_TENSOR];
    if (showing & tensor || (tensor && runs_tensor_instructions(sample->cell->group))) {
        progress_for(readings, kernel)->tried |= tensor;
        progress_for(readings, kernel)->used |= showing & tensor;
    }
    unsigned roles = sample->roles & role_bit(ROLE_TRAFFIC)
                         ? finish_traffic(readings, sample, values)
                         : sample->roles;
    bool whole = replayed || join_earlier_passes(readings, sample, recipe->passes, showing, values);
    sample_fill(sample, whole ? roles : 0, values);
    return true;
}
