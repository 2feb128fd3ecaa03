#include "collector/launches/eager.h"

#include <string.h>

#include "collector/base/thread.h"
#include "collector/launches/activity.h"
#include "collector/launches/sampling.h"
#include "collector/launches/stretch.h"
#include "collector/launches/timing.h"
#include "collector/program/calls.h"
#include "collector/program/functions.h"
#include "collector/program/reach.h"
#include "collector/program/waiting.h"
#include "collector/sources/counted_launch.h"
#include "collector/sources/refusal.h"

static _Thread_local struct call {
    struct device *device; /* NULL if the launch is not followed */
    struct queue queue;
    struct function *function;
    struct cell *cell;
    enum counted counted;
    bool watched;
} call;

static struct cell *find_cell(const struct launch *launch, struct range *range)
{
    struct arguments arguments;
    launch_arguments(launch, call.function, &arguments);
    struct grouping *grouping = &call.device->grouping;
    struct group *group = grouping_find(grouping, call.function, &launch->geometry, &arguments);
    return group ? grouping_cell(grouping, group, range, ranges_overflow()) : NULL;
}

static void record(const struct launch *launch, uint32_t correlation, struct position position)
{
    struct device *device = call.device;
    if (device->launches++ == 0)
        device_mark_now(device);
    call.cell =
        position.selected && call.function->selected ? find_cell(launch, position.range) : NULL;
    if (!call.cell) {
        if (sampling_times(device, NULL, launch))
            timing_expect_unselected(correlation);
        return;
    }
    call.cell->launches++;
    counting_prepare(device);
    call.counted = counted_launch_begin(device->counting, launch, call.cell->group);
    if (call.counted == COUNTED_SLOWLY)
        activity_suspend();
    else if (call.counted == COUNTED_AT_SPEED)
        timing_expect_counted(correlation, call.cell);
    else if (sampling_times(device, call.cell, launch))
        timing_expect(correlation, call.cell);
}

/* A launch without a valid context is the program's own error. */
static void report_unknown_device(void)
{
    struct roof_refusal refusal = planner_refusal_of_failure();
    if (refusal.call && strcmp(refusal.call, "cuptiGetDeviceId") == 0 &&
        refusal.cupti_result != CUPTI_ERROR_INVALID_CONTEXT)
        refusal_report(refusal);
}

void eager_enter(const struct launch *launch, uint32_t correlation)
{
    call = (struct call){.queue = launch->queue};
    struct position position = ranges_position();
    bool collected = stretch_includes_now();
    pthread_mutex_lock(&collector_lock);
    struct device *device = device_of_context(launch->queue.context);
    if (!device)
        report_unknown_device();
    /* Under capture too, so that the graph's nodes find their kernels' names with any driver. */
    call.function = device ? functions_find(device, launch) : NULL;
    if (call.function && !captures_include(launch->queue)) {
        call.device = device;
        waiting_note_submission(launch->queue);
        if (call.function->waiting == WAITS_UNPROVEN && counting_anywhere())
            reach_judge_waiting(device, launch, call.function);
        if (collected)
            record(launch, correlation, position);
        else
            sampling_note_other_work();
        call.watched = call.function->waiting != WAITS_NEVER && counting_anywhere();
        if (call.counted)
            return;
        calls_enter();
    }
    pthread_mutex_unlock(&collector_lock);
}

void eager_exit(bool launched)
{
    if (!call.device)
        return;
    bool locked = call.counted || call.watched || !launched;
    if (locked && !call.counted)
        pthread_mutex_lock(&collector_lock);
    if (call.counted)
        counted_launch_end(call.device->counting, call.cell->group, launched);
    else
        calls_leave();
    if (call.counted == COUNTED_SLOWLY) {
        activity_resume();
        timing_catch_up();
    }
    if (launched && call.watched)
        waiting_watch(call.queue, call.function);
    if (!launched && call.cell)
        call.cell->launches--;
    if (call.counted)
        collector_unlock_and_yield();
    else if (locked)
        pthread_mutex_unlock(&collector_lock);
    call.device = NULL;
}
