#include "collector/launches/timing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/thread.h"
#include "collector/launches/activity.h"
#include "collector/launches/executables.h"
#include "collector/launches/losses.h"
#include "collector/profile/grouping.h"
#include "collector/profile/profile.h"

/* Later releases only append to these records. Every header from 12.0 to 13 declares them. */
typedef CUpti_ActivityKernel9 kernel_record;
typedef CUpti_ActivityMemcpy5 copy_record;

#define GENERATION_SIZE 32768
/* A buffer takes up to two ticks to fill. */
#define QUIET_TICKS 3
#define MOST_DRAINING_TICKS 30

/* Entries whose records never come, and those for several, go when their generation is dropped. */
static struct map young, old;
static struct expectation bodies;
static uint64_t records;

static void free_list(void *first)
{
    for (struct expectation *expectation = first, *next; expectation; expectation = next) {
        next = expectation->next;
        free(expectation);
    }
}

void timing_expect(uint32_t correlation, struct expectation expectation)
{
    if (young.count >= GENERATION_SIZE) {
        if (old.count)
            timing_catch_up();
        map_clear(&old, free_list);
        old = young;
        young = (struct map){0};
    }
    struct expectation *last = map_get(&young, correlation), *added = malloc(sizeof *added);
    if (!added)
        return;
    *added = expectation;
    while (last && last->next)
        last = last->next;
    if (last)
        last->next = added;
    else if (!map_put(&young, correlation, added))
        free(added);
}

void timing_expect_bodies(struct expectation expectation)
{
    bodies = expectation;
}

void timing_forget(void)
{
    map_clear(&young, free_list);
    map_clear(&old, free_list);
    bodies = (struct expectation){0};
}

/* A call's records come in the order of its launches. */
static bool take_expectation(const kernel_record *record, struct expectation *taken)
{
    struct map *generation = map_get(&young, record->correlationId) ? &young : &old;
    struct expectation *first = map_get(generation, record->correlationId), **link = &first;
    while (*link && (*link)->kernel &&
           (!record->name || strcmp((*link)->kernel->symbol, record->name) != 0))
        link = &(*link)->next;
    struct expectation *found = *link;
    if (!found)
        return false;
    *taken = *found;
    if (found->several)
        return true;
    *link = found->next;
    free(found);
    map_remove(generation, record->correlationId);
    if (first)
        map_put(generation, record->correlationId, first);
    return true;
}

/* A kernel whose arguments were never seen is known by its name and geometry alone. */
static struct cell *cell_by_name(struct gpu *gpu, const struct node_record *record,
                                 struct position position)
{
    struct kernel *kernel = kernel_of_symbol(gpu->device.ordinal, record->symbol);
    struct arguments none;
    none.count = 0;
    struct group *group = kernel && kernel->selected && position.selected
                              ? grouping_find(&gpu->profile, kernel, &record->geometry, &none)
                              : NULL;
    return group ? grouping_cell(&gpu->profile, group, position.range, ranges_overflow()) : NULL;
}

static struct cell *add_launch(struct gpu *gpu, const kernel_record *record,
                               const struct expectation *expected)
{
    struct geometry geometry = {
        {(uint32_t)record->gridX, (uint32_t)record->gridY, (uint32_t)record->gridZ},
        {(uint32_t)record->blockX, (uint32_t)record->blockY, (uint32_t)record->blockZ},
        (uint32_t)record->dynamicSharedMemory,
        .attributes = launch_hash_cluster(record->clusterX, record->clusterY, record->clusterZ),
    };
    struct node_record found = {record->correlationId ? expected->serial : 0, record->graphNodeId,
                                record->correlationId, record->name, geometry};
    struct cell *cell = NULL;
    bool is_node = executables_cell_of_record(gpu, &found, expected->position, &cell);
    if (!is_node)
        cell = cell_by_name(gpu, &found, expected->position);
    if (cell && !(is_node && expected->is_listed))
        profile_add_launch(&gpu->profile, cell, TIMING_ASKED, record->graphNodeId != 0);
    return cell;
}

static void take_kernel(const kernel_record *record)
{
    struct gpu *gpu = gpu_find((CUdevice)record->deviceId);
    bool in_body = !record->correlationId && record->graphNodeId;
    struct expectation expected = bodies;
    if (!gpu || !(in_body ? bodies.several : take_expectation(record, &expected)))
        return;
    records++;
    if (expected.has_bodies)
        bodies = expected;
    if (expected.several && record->name)
        expected.cell = add_launch(gpu, record, &expected);
    if (expected.several && record->graphNodeId && !in_body)
        losses_note_graph_record(record->correlationId);
    if (!record->start || record->end <= record->start) {
        losses_note_record_without_times();
        return;
    }
    double duration = (double)(record->end - record->start);
    if (expected.sample) {
        sample_set_duration(expected.sample, duration);
        gpu->spent -= expected.was_awaited ? fmin(gpu->spent, duration / 1e9) : 0;
        return;
    }
    /* Where bodies have records, all that is left of a bracket is the gaps between them. */
    if (expected.unseen)
        profile_add_unseen_time(expected.unseen, 0,
                                in_body && expected.only_bodies ? INFINITY : duration);
    if (expected.cell)
        profile_add_duration(&gpu->profile, expected.cell, duration);
    profile_add_run(&gpu->profile, expected.cell ? expected.cell->group : NULL, record->streamId,
                    record->start, record->end);
}

static void take_record(const CUpti_Activity *record)
{
    const copy_record *copy = (const copy_record *)record;
    struct gpu *gpu;
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ||
        record->kind == CUPTI_ACTIVITY_KIND_KERNEL)
        take_kernel((const kernel_record *)record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY && copy->start && copy->end > copy->start &&
             (gpu = gpu_find((CUdevice)copy->deviceId)))
        profile_add_copy(&gpu->profile, copy->start, copy->end);
}

bool timing_collect(double patience)
{
    for (;;) {
        LOCKED_WITHIN(patience);
        if (!locked || !activity_read(take_record))
            return locked;
    }
}

void timing_catch_up(void)
{
    activity_flush(false);
    while (activity_read(take_record))
        continue;
}

bool timing_is_drained(void)
{
    static uint64_t seen;
    static unsigned ticks, quiet_ticks;
    LOCKED;
    quiet_ticks = records == seen ? quiet_ticks + 1 : 0;
    seen = records;
    if (quiet_ticks < QUIET_TICKS && ++ticks < MOST_DRAINING_TICKS)
        return false;
    ticks = quiet_ticks = 0;
    return true;
}

uint64_t timing_records(void)
{
    return records;
}
