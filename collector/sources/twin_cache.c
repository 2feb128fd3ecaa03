#include "collector/sources/twin_cache.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/log.h"
#include "collector/program/modules.h"
#include "collector/twins/twins.h"

#define FAILURES_OF_IMPOSSIBLE 2

struct entry {
    struct entry *next;
    CUcontext context;
    const struct kernel *kernel;
    struct twin *twin;
    enum twin_state state;
    bool is_stale; /* its module is gone */
};

struct run {
    struct run *next;
    struct twin_run *run;
    struct sample *sample; /* NULL if the launch failed */
    bool has_ended;
};

static struct map entries_by_key, failures;
static struct entry *entries;
static struct run *runs;
static size_t awaiting;

static uint64_t key_of(struct twin_order order)
{
    uint64_t kernel = hash_add(order.kind, (uintptr_t)kernel_of(order.cell->group));
    return hash_add(hash_add(kernel, (uintptr_t)order.launch->handle),
                    (uintptr_t)order.launch->context);
}

static size_t failures_of(const struct group *group, enum twin_kind kind)
{
    return (uintptr_t)map_get(&failures, (uintptr_t)group + kind);
}

static void note_failure(const struct group *group, enum twin_kind kind, const char *why)
{
    static const char *const gifts[TWIN_KINDS] = {"FLOPs", "footprint", "instructions"};
    log_detail("a twin of %.60s gave no %s: %s", kernel_of(group)->name, gifts[kind], why);
    map_put(&failures, (uintptr_t)group + kind, (void *)(failures_of(group, kind) + 1));
}

enum twin_state twin_cache_state(struct twin_order order)
{
    const struct entry *entry = map_get(&entries_by_key, key_of(order));
    if (failures_of(order.cell->group, order.kind) >= FAILURES_OF_IMPOSSIBLE)
        return TWIN_IMPOSSIBLE;
    return entry ? entry->state : TWIN_NOT_LOADED;
}

static void drop(struct entry *entry, enum twin_state state)
{
    awaiting -= entry->twin && entry->state == TWIN_NOT_LOADED;
    if (entry->twin)
        twin_free(entry->twin);
    *entry = (struct entry){entry->next, entry->context, entry->kernel, .state = state};
}

static bool has_reached_limit;

/* At the limit the twin is only put off, until the others have been freed. */
static void give_up(struct entry *entry, const struct why *why)
{
    bool passes = strcmp(why->text, AT_THE_LIMIT) == 0;
    log_detail("%.60s has no twin%s: %s", entry->kernel->name, passes ? " yet" : "", why->text);
    has_reached_limit |= passes;
    drop(entry, passes ? TWIN_NOT_LOADED : TWIN_IMPOSSIBLE);
}

bool twin_cache_make(struct twin_order order)
{
    const struct kernel *kernel = kernel_of(order.cell->group);
    struct entry *entry = map_get(&entries_by_key, key_of(order));
    if (!entry && (entry = malloc(sizeof *entry))) {
        *entry = (struct entry){entries, order.launch->context, kernel, .state = TWIN_NOT_LOADED};
        map_put(&entries_by_key, key_of(order), entries = entry);
    }
    if (!entry || entry->twin || entry->state == TWIN_IMPOSSIBLE || has_reached_limit)
        return entry && entry->twin;
    struct why why;
    entry->twin =
        twin_prepare(&(struct twin_request){entry->context, modules_load(order.launch->handle),
                                            kernel->symbol, order.kind, 0},
                     &why);
    awaiting += entry->twin != NULL;
    /* Kernels that wait for each other may only just fit on the GPU together. */
    if (!entry->twin || (kernel_may_wait(kernel) && twin_cost(entry->twin).has_more_registers &&
                         !REFUSE(&why, "it may wait, and its twin needs more registers")))
        give_up(entry, &why);
    return entry->twin;
}

bool twin_cache_awaits_loading(void)
{
    return awaiting;
}

void twin_cache_load(CUcontext context)
{
    twin_cache_collect();
    bool frees_all = has_reached_limit;
    has_reached_limit = false;
    for (struct entry *entry = entries; entry; entry = entry->next) {
        struct why why;
        if (entry->context != context || !entry->twin)
            continue;
        if (frees_all || entry->is_stale) {
            drop(entry, TWIN_NOT_LOADED);
        } else if (entry->state == TWIN_NOT_LOADED && !twin_load(entry->twin, &why)) {
            give_up(entry, &why);
        } else {
            awaiting -= entry->state == TWIN_NOT_LOADED;
            entry->state = TWIN_LOADED;
        }
    }
}

static void note_refusal(struct entry *entry, struct twin_order order, const struct why *why)
{
    if (strcmp(why->text, UNLOADED) == 0) {
        entry->is_stale = true;
        entry->state = TWIN_NOT_LOADED;
        awaiting++;
    } else if (strcmp(why->text, IN_USE) != 0) {
        note_failure(order.cell->group, order.kind, why->text);
    }
}

CUfunction twin_cache_begin(struct twin_order order, struct sample **sample)
{
    const struct group *group = order.cell->group;
    const CUlaunchConfig *config = &order.launch->config;
    struct entry *entry = map_get(&entries_by_key, key_of(order));
    struct arguments arguments;
    launch_arguments(order.launch, &kernel_of(group)->code, &arguments);
    struct twin_launch launch = {
        config->hStream,
        (uint64_t)config->gridDimX * config->gridDimY * config->gridDimZ,
        config->blockDimX * config->blockDimY * config->blockDimZ,
        config->sharedMemBytes,
        launch_is_cooperative(order.launch),
        {(const uint8_t *)arguments.words, arguments.count * sizeof(uint64_t)}};
    unsigned roles =
        order.kind == TWIN_CENSUS ? CAUSE_ROLES : role_bit(ROLE_ARITHMETIC) | role_bit(ROLE_TENSOR);
    roles |= order.kind == TWIN_FOOTPRINT ? role_bit(ROLE_FOOTPRINT) : 0;
    CUfunction instead = NULL;
    struct why why = {NO_MEMORY};
    struct run *run = malloc(sizeof *run);
    struct twin_run *begun = run ? twin_begin(entry->twin, &launch, &instead, &why) : NULL;
    if (!begun) {
        note_refusal(entry, order, &why);
        free(run);
        return NULL;
    }
    *sample = sample_add(order.cell, roles, group->launches == 1 ? QUALITY_COLD : QUALITY_WARM);
    *run = (struct run){runs, begun, *sample, false};
    runs = run;
    if (*sample)
        (*sample)->twin_bytes = (double)launch.blocks * ceil(launch.threads / 32.0) *
                                (double)twin_cost(entry->twin).bytes_for_each_warp;
    else
        twin_cache_end(NULL, false);
    return *sample ? instead : NULL;
}

void twin_cache_end(const struct sample *sample, bool launched)
{
    struct run *run = runs;
    while (run->sample != sample || run->has_ended)
        run = run->next;
    twin_end(run->run);
    run->has_ended = true;
    if (!launched && run->sample)
        sample_fill(run->sample, 0, NULL);
    run->sample = launched ? run->sample : NULL;
}

static void fill_census(struct sample *sample, const struct twin_counts *counts)
{
    double values[QUANTITIES];
    for (int quantity = 0; quantity < QUANTITIES; quantity++)
        values[quantity] = NAN;
    values[QUANTITY_THREAD_INSTRUCTIONS] = counts->flops[CENSUS_THREAD_INSTRUCTIONS];
    values[QUANTITY_WARP_INSTRUCTIONS] = counts->flops[CENSUS_INSTRUCTIONS];
    values[QUANTITY_LOCAL_ACCESSES] = counts->flops[CENSUS_LOCAL_ACCESSES];
    if (counts->why_no_flops)
        note_failure(sample->cell->group, TWIN_CENSUS, counts->why_no_flops);
    sample_fill(sample, counts->why_no_flops ? 0 : sample->roles, values);
}

static void fill(const struct run *run, const struct twin_counts *counts)
{
    const struct group *group = run->sample->cell->group;
    double values[QUANTITIES];
    for (int quantity = 0; quantity < QUANTITIES; quantity++)
        values[quantity] = quantity < ROOF_WORK_KINDS ? counts->flops[quantity] : NAN;
    values[QUANTITY_FOOTPRINT_READ] = counts->read_bytes;
    values[QUANTITY_FOOTPRINT_WRITE] = counts->written_bytes;
    unsigned roles = run->sample->roles;
    if (roles & role_bit(ROLE_FOOTPRINT))
        log_detail("the footprint of %.60s: %.0f bytes read and %.0f written",
                   kernel_of(group)->name, counts->read_bytes, counts->written_bytes);
    if (counts->why_no_flops) {
        note_failure(group, TWIN_ARITHMETIC, counts->why_no_flops);
        roles &= role_bit(ROLE_FOOTPRINT);
    }
    if (roles & role_bit(ROLE_FOOTPRINT) && counts->why_no_footprint) {
        note_failure(group, TWIN_FOOTPRINT, counts->why_no_footprint);
        roles &= ~role_bit(ROLE_FOOTPRINT);
    }
    sample_fill(run->sample, roles, values);
}

uint64_t twin_cache_collect(void)
{
    static uint64_t collected;
    for (struct run **link = &runs, *run; (run = *link);) {
        struct twin_counts counts;
        if (!run->has_ended || !twin_poll(run->run, &counts)) {
            link = &run->next;
            continue;
        }
        if (run->sample && run->sample->roles & CAUSE_ROLES)
            fill_census(run->sample, &counts);
        else if (run->sample)
            fill(run, &counts);
        collected++;
        *link = run->next;
        free(run);
    }
    return collected;
}

void twin_cache_forget(CUcontext context)
{
    twin_cache_collect();
    for (struct entry *entry = entries; entry; entry = entry->next) {
        if (entry->context == context)
            drop(entry, TWIN_NOT_LOADED);
    }
}
