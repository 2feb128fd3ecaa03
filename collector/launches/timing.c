#include "collector/launches/timing.h"

#include <string.h>

#include "collector/base/thread.h"
#include "collector/launches/activity.h"
#include "collector/launches/losses.h"
#include "collector/launches/stretch.h"
#include "collector/program/functions.h"
#include "collector/program/graphs.h"

/* Later releases only append to these records. Every header from 12.0 to 13 declares them. */
typedef CUpti_ActivityKernel9 kernel_record;
typedef CUpti_ActivityMemcpy5 copy_record;

/* What to do with a record is kept in the low bits of its cell's or range's address. */
enum expectation {
    EXPECT_TIMED,
    EXPECT_COUNTED,
    EXPECT_UNSELECTED,
    EXPECT_SEVERAL,
    EXPECTATION_MASK = 3,
};

#define GENERATION_SIZE 65536
/* CUPTI launches this before each kernel of a hardware pass. */
#define CUPTI_KERNEL "WaitNs"

/* Entries whose records never come, and those for several, go when their generation is dropped. */
static struct map young, old;
static uint64_t records;

static struct order {
    uint32_t correlation;
    struct node_run *runs;
    size_t count, capacity;
} order;

static void expect(uint32_t correlation, void *target, enum expectation expectation)
{
    if (young.count >= GENERATION_SIZE) {
        map_clear(&old);
        old = young;
        young = (struct map){0};
    }
    map_put(&young, correlation, (void *)((uintptr_t)target | expectation));
}

void timing_expect(uint32_t correlation, struct cell *cell)
{
    expect(correlation, cell, EXPECT_TIMED);
}

void timing_expect_counted(uint32_t correlation, struct cell *cell)
{
    expect(correlation, cell, EXPECT_COUNTED);
}

void timing_expect_unselected(uint32_t correlation)
{
    expect(correlation, NULL, EXPECT_UNSELECTED);
}

void timing_expect_several(uint32_t correlation, struct range *range)
{
    expect(correlation, range, EXPECT_SEVERAL);
}

static void add_to_timeline(struct device *device, const kernel_record *record, struct group *group)
{
    struct timeline *timeline = &device->timeline;
    uint64_t from = record->start > timeline->last_start ? record->start : timeline->last_start;
    uint64_t to = record->end < timeline->last_end ? record->end : timeline->last_end;
    uint64_t shared = to > from ? to - from : 0, duration = record->end - record->start;
    if (record->streamId != timeline->last_stream) {
        if (group && shared > duration / 10)
            group->overlapped++;
        if (timeline->last_group && shared > (timeline->last_end - timeline->last_start) / 10) {
            timeline->last_group->overlapped++;
            timeline->last_group = NULL;
        }
    }
    timeline->summed_ns += (double)duration;
    timeline->busy_ns += (double)(duration - shared);
    if (record->end > timeline->last_end) {
        timeline->last_start = record->start;
        timeline->last_end = record->end;
        timeline->last_stream = record->streamId;
        timeline->last_group = group;
    }
    device_mark(device, record->start);
    device_mark(device, record->end);
}

static void add_duration(struct device *device, struct cell *cell, double nanoseconds)
{
    struct group *group = cell->group;
    durations_add(&cell->durations, nanoseconds);
    durations_add(&group->durations, nanoseconds);
    device->grouping.timed_ns += nanoseconds;
}

/* The nodes of child graphs run under ids that no callback announces. */
static struct group *only_child_node(const struct function *function,
                                     const struct geometry *geometry)
{
    struct group *found = NULL;
    for (struct group *group = function->groups; group; group = group->next_of_function) {
        if (group->in_child_graph && geometry_equal(&group->geometry, geometry)) {
            if (found)
                return NULL;
            found = group;
        }
    }
    return found;
}

/* A kernel whose arguments were never seen is known by its name and geometry alone. */
static struct group *group_of_record(struct device *device, const kernel_record *record)
{
    struct group *group = graphs_group_of_node(record->graphNodeId, record->correlationId);
    struct function *function =
        !group && record->name ? functions_by_symbol(device, record->name) : NULL;
    if (!function)
        return group;
    struct geometry geometry = {
        {(uint32_t)record->gridX, (uint32_t)record->gridY, (uint32_t)record->gridZ},
        {(uint32_t)record->blockX, (uint32_t)record->blockY, (uint32_t)record->blockZ},
        (uint32_t)record->dynamicSharedMemory,
    };
    struct arguments none;
    none.count = 0;
    group = only_child_node(function, &geometry);
    return group ? group : grouping_find(&device->grouping, function, &geometry, &none);
}

static struct cell *add_launch(struct device *device, struct group *group, struct range *range,
                               bool in_graph)
{
    struct cell *cell = group && group->function->selected
                            ? grouping_cell(&device->grouping, group, range, ranges_overflow())
                            : NULL;
    if (cell) {
        group->in_graph |= in_graph;
        if (!group->in_graph && !group->launches)
            group->obstacle = OBSTACLE_UNCOUNTABLE;
        cell->launches++;
        cell->timings_asked++;
    }
    return cell;
}

void timing_add_node(struct device *device, struct group *group, struct range *range)
{
    add_launch(device, group, range, true);
}

static struct cell *cell_of_record(struct device *device, const kernel_record *record,
                                   struct range *range)
{
    struct group *group = group_of_record(device, record);
    if (record->correlationId == order.correlation && order.count < order.capacity)
        order.runs[order.count++] = (struct node_run){record->graphNodeId, group};
    if (record->graphNodeId)
        losses_note_graph_record(record->correlationId);
    return add_launch(device, group, range, record->graphNodeId != 0);
}

static void take_kernel(const kernel_record *record)
{
    uint64_t key = record->correlationId;
    struct map *generation = map_get(&young, key) ? &young : &old;
    uintptr_t entry = (uintptr_t)map_get(generation, key);
    enum expectation expectation = entry & EXPECTATION_MASK;
    struct device *device = entry ? device_of_ordinal((CUdevice)record->deviceId) : NULL;
    if (!device ||
        (expectation != EXPECT_TIMED && record->name && strstr(record->name, CUPTI_KERNEL)))
        return;
    records++;
    struct cell *cell = (struct cell *)(entry - expectation);
    if (expectation == EXPECT_SEVERAL)
        cell = cell_of_record(device, record, (struct range *)(entry - expectation));
    else if (!record->graphNodeId)
        map_remove(generation, key);
    if (!record->start || record->end <= record->start) {
        losses_note_record_without_times();
        return;
    }
    double duration = (double)(record->end - record->start);
    if (expectation == EXPECT_COUNTED) {
        cell->group->counted_ns = duration;
        return;
    }
    if (cell)
        add_duration(device, cell, duration);
    add_to_timeline(device, record, cell ? cell->group : NULL);
}

static void take_copy(const copy_record *record)
{
    struct device *device = device_of_ordinal((CUdevice)record->deviceId);
    if (!device || !record->start || record->end <= record->start || !stretch_includes_now())
        return;
    device->timeline.copy_ns += (double)(record->end - record->start);
    device_mark(device, record->start);
    device_mark(device, record->end);
}

static void take_record(const CUpti_Activity *record)
{
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ||
        record->kind == CUPTI_ACTIVITY_KIND_KERNEL)
        take_kernel((const kernel_record *)record);
    else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        take_copy((const copy_record *)record);
}

bool timing_collect(double patience)
{
    for (bool more = true; more;) {
        if (!collector_lock_within(patience))
            return false;
        more = activity_read_buffer(take_record);
        pthread_mutex_unlock(&collector_lock);
    }
    return true;
}

void timing_catch_up(void)
{
    activity_flush(false);
    while (activity_read_buffer(take_record))
        continue;
}

size_t timing_runs_of(uint32_t correlation, struct node_run *runs, size_t capacity)
{
    order = (struct order){correlation, runs, 0, capacity};
    device_wait_for_all();
    timing_catch_up();
    size_t count = order.count;
    order = (struct order){0};
    return count;
}

uint64_t timing_records(void)
{
    return records;
}
