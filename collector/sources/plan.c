#include "collector/sources/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/code/traits.h"

#define MAX_NAME 200
#define MAX_PARTS 4

size_t metric_set_find(const struct metric_set *set, const char *name)
{
    size_t at = 0;
    while (at < set->count && strcmp(set->names[at], name) != 0)
        at++;
    return at;
}

static bool patches_code(const char *name)
{
    return strstr(name, "__sass_") != NULL;
}

static void add_name(struct metric_set *set, const char *name)
{
    if (metric_set_find(set, name) == set->count && set->count < MAX_METRICS)
        set->names[set->count++] = name;
    set->patches_code |= patches_code(name);
}

static bool configure(const struct plan *plan, struct metric_set *set)
{
    set->image = NULL;
    return plan->backend->host_configure(plan->host, set);
}

/* Adds the metric to a pass if that stays one hardware pass. */
static bool join_pass(const struct plan *plan, struct recipe *pass, const char *name)
{
    struct metric_set joined = pass->set;
    add_name(&joined, name);
    bool fits = pass->set.hardware_passes == 1 && joined.patches_code == pass->set.patches_code &&
                configure(plan, &joined);
    if (!fits)
        return false;
    fits = joined.hardware_passes == 1;
    free(fits ? pass->set.image : joined.image);
    if (fits)
        pass->set = joined;
    return fits;
}

/* A pass with the metric and a sentinel. */
static bool set_of_one(const struct plan *plan, const char *name, struct metric_set *set)
{
    *set = (struct metric_set){0};
    add_name(set, patches_code(name) ? PATCHED_SENTINEL : HARDWARE_SENTINEL);
    add_name(set, name);
    return configure(plan, set);
}

static void add_term(struct plan *plan, const struct metric *metric, const char *name, size_t pass)
{
    unsigned trait = (metric->half & HALF_ADD ? TRAIT_HALF_ADD : 0) |
                     (metric->half & HALF_FMA ? TRAIT_HALF_FMA : 0);
    plan->terms[plan->term_count++] =
        (struct term){name, metric->quantity, metric->weight, trait, pass};
    plan->of_role[metric->role] |= pass_bit(pass);
    plan->of_quantity[metric->quantity] |= pass_bit(pass);
}

enum placement {
    PLACED,
    NEEDS_SEVERAL_PASSES,
    FAILED
};

/* Puts the metric into the first pass of its role that has room, or else into a new one. */
static enum placement place(struct plan *plan, const struct metric *metric, const char *name,
                            bool allow_several)
{
    if (plan->term_count == MAX_METRICS - 2 || plan->pass_count == MAX_PASSES)
        return FAILED;
    for (size_t pass = 0; pass < plan->pass_count; pass++) {
        if (plan->of_role[metric->role] & pass_bit(pass) &&
            join_pass(plan, &plan->passes[pass], name)) {
            add_term(plan, metric, name, pass);
            return PLACED;
        }
    }
    struct recipe *pass = &plan->passes[plan->pass_count];
    if (!set_of_one(plan, name, &pass->set))
        return FAILED;
    if (pass->set.hardware_passes > 1 && !allow_several) {
        free(pass->set.image);
        return NEEDS_SEVERAL_PASSES;
    }
    pass->passes = pass_bit(plan->pass_count);
    if (pass->set.patches_code)
        plan->patching |= pass->passes;
    if (pass->set.patches_code && pass->set.hardware_passes > 1)
        plan->replay_only |= pass->passes;
    add_term(plan, metric, name, plan->pass_count++);
    return PLACED;
}

/* Copies the next name of a list, and moves on. False at the end. */
static bool next_name(const char **list, char name[MAX_NAME])
{
    size_t length = strcspn(*list, "| ");
    snprintf(name, MAX_NAME, "%.*s", (int)length, *list);
    *list += length + ((*list)[length] != '\0');
    return length > 0;
}

static bool knows(const struct plan *plan, const char *name)
{
    return plan->backend->host_knows(plan->host, name);
}

static enum placement place_copy(struct plan *plan, const struct metric *metric, const char *name,
                                 bool allow_several)
{
    char *copy = strdup(name);
    enum placement placement = copy ? place(plan, metric, copy, allow_several) : FAILED;
    if (placement != PLACED)
        free(copy);
    return placement; /* NOLINT(clang-analyzer-unix.Malloc): a term owns the copy. */
}

static bool knows_all(const struct plan *plan, const char *list)
{
    char name[MAX_NAME];
    while (next_name(&list, name)) {
        if (!knows(plan, name))
            return false;
    }
    return true;
}

static bool place_parts(struct plan *plan, const struct metric *metric)
{
    char name[MAX_NAME];
    for (const char *parts = metric->parts; parts && next_name(&parts, name);) {
        if (place_copy(plan, metric, name, true) != PLACED)
            return false;
    }
    return true;
}

static bool parts_fit_first_pass(const struct plan *plan, const struct metric *metric)
{
    char names[MAX_PARTS][MAX_NAME];
    const char *parts = metric->parts;
    uint64_t passes = plan->of_role[metric->role];
    struct metric_set trial = passes ? plan->passes[__builtin_ctzll(passes)].set
                                     : (struct metric_set){{HARDWARE_SENTINEL}, .count = 1};
    if (!plan->pass_count || !knows_all(plan, parts))
        return false;
    for (size_t i = 0; i < MAX_PARTS && next_name(&parts, names[i]); i++)
        add_name(&trial, names[i]);
    bool fits = configure(plan, &trial) && trial.hardware_passes == 1;
    free(trial.image);
    return fits;
}

static bool add_metric(struct plan *plan, const struct metric *metric)
{
    if (!metric->names)
        return plan->of_quantity[metric->quantity] || !parts_fit_first_pass(plan, metric) ||
               place_parts(plan, metric);
    char name[MAX_NAME];
    const char *names = metric->names;
    while (next_name(&names, name) && !knows(plan, name + (*name == '!')))
        continue;
    if (!*name || *name == '!')
        return true;
    bool divisible = metric->parts && knows_all(plan, metric->parts);
    enum placement placement = place_copy(plan, metric, name, !divisible);
    return placement == NEEDS_SEVERAL_PASSES ? place_parts(plan, metric) : placement == PLACED;
}

/* A counter's name without a roll-up means its sum. */
static bool add_extra(struct plan *plan, const char *name, size_t index)
{
    char names[2 * MAX_NAME + 8];
    snprintf(names, sizeof names, "%.*s|%.*s.sum", MAX_NAME, name, MAX_NAME, name);
    return add_metric(plan,
                      &(struct metric){ROLE_EXTRA, QUANTITY_EXTRA + (int)index, 1, names, NULL, 0});
}

static bool combine(const struct plan *plan, uint64_t passes, struct recipe *recipe)
{
    for (size_t pass = 0; pass < plan->pass_count; pass++) {
        if (!(passes & pass_bit(pass)))
            continue;
        recipe->passes |= pass_bit(pass);
        for (size_t i = 0; i < plan->passes[pass].set.count; i++)
            add_name(&recipe->set, plan->passes[pass].set.names[i]);
    }
    return configure(plan, &recipe->set);
}

static bool fill(struct plan *plan, const char *const *extras, size_t extra_count)
{
    for (enum role role = ROLE_TRAFFIC; role <= ROLE_ARITHMETIC; role++) {
        for (size_t i = 0; i < metric_count; i++) {
            if (metrics[i].role == role && !add_metric(plan, &metrics[i]))
                return false;
        }
        for (size_t i = 0; role == ROLE_EXTRA && i < extra_count; i++) {
            if (!add_extra(plan, extras[i], i))
                return false;
        }
    }
    uint64_t needed = ~plan_passes(plan, CAUSE_ROLES), other = ~plan->of_role[ROLE_TENSOR];
    return plan->of_role[ROLE_TRAFFIC] && combine(plan, needed, &plan->everything) &&
           combine(plan, needed & other, &plan->without_tensor) &&
           combine(plan, ~0ULL, &plan->with_causes) &&
           combine(plan, other, &plan->with_causes_without_tensor);
}

struct plan *plan_make(const struct backend *backend, const char *chip, const char *const *extras,
                       size_t extra_count)
{
    struct plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return NULL;
    plan->backend = backend;
    plan->host = backend->host_open(chip);
    if (plan->host && fill(plan, extras, extra_count))
        return plan;
    for (size_t i = 0; i < plan->term_count; i++)
        free((char *)plan->terms[i].name);
    for (size_t i = 0; i < plan->pass_count; i++)
        free(plan->passes[i].set.image);
    free(plan);
    return NULL;
}

uint64_t plan_passes(const struct plan *plan, unsigned roles)
{
    uint64_t passes = 0;
    for (enum role role = ROLE_TRAFFIC; role <= ROLE_ARITHMETIC; role++)
        passes |= roles & 1U << role ? plan->of_role[role] : 0;
    return passes;
}

unsigned plan_roles(const struct plan *plan, uint64_t passes)
{
    unsigned roles = 0;
    for (enum role role = ROLE_TRAFFIC; role <= ROLE_ARITHMETIC; role++)
        roles |= plan->of_role[role] & passes ? 1U << role : 0;
    return roles;
}
