#include "collector/launches/eager.h"

#include "collector/base/thread.h"
#include "collector/launches/period.h"
#include "collector/launches/sampling.h"
#include "collector/launches/timing.h"
#include "collector/launches/unseen.h"
#include "collector/origins/learning.h"
#include "collector/origins/origins.h"
#include "collector/profile/grouping.h"
#include "collector/profile/profile.h"
#include "collector/program/captures.h"
#include "collector/program/reach.h"
#include "collector/program/waiting.h"

static _Thread_local struct flight current;

struct group *group_of_launch(struct gpu *gpu, struct kernel *kernel, const struct launch *launch)
{
    struct arguments arguments;
    struct geometry geometry = launch_geometry(launch);
    launch_arguments(launch, &kernel->code, &arguments);
    return grouping_find(&gpu->profile, kernel, &geometry, &arguments);
}

/* Under the lock. Returns whether the launch is collected. */
static bool place(struct flight *flight, struct context *context, struct position position)
{
    struct gpu *gpu = flight->gpu;
    struct kernel *kernel = flight->kernel;
    bool collected = period_includes_now();
    struct group *group = collected && position.selected && kernel->selected
                              ? group_of_launch(gpu, kernel, &flight->launch)
                              : NULL;
    if (group) {
        flight->cell = grouping_cell(&gpu->profile, group, position.range, ranges_overflow());
        profile_note_return(&gpu->profile, group);
    }
    if (collected)
        context_note_launch(context);
    waiting_note_submission(launch_queue(&flight->launch));
    /* Searching the arguments at each launch of a library's kernel would cost too much. */
    if (any_gpu_may_count() &&
        (kernel->waiting == WAITS_UNPROVEN || (group && group->launches == 1)))
        reach_judge_waiting(&gpu->device, &flight->launch, kernel);
    return collected;
}

/* Under the lock. A counted launch's record is asked for at its end, when it has a sample. */
static void time_launch(struct flight *flight)
{
    struct cell *cell = flight->cell;
    struct kernel *kernel = flight->kernel;
    bool is_free = flight->treatment <= RUNS_ON_TRIAL;
    bool needed = flight->treatment || flight->is_node || kernel->code.launches;
    bool timed = flight->treatment != RUNS_UNRECORDED &&
                 sampling_times(flight->gpu, cell, &flight->launch, needed);
    if (cell)
        profile_add_launch(&flight->gpu->profile, cell,
                           !is_free ? TIMING_SPOILT
                           : timed  ? TIMING_ASKED
                                    : TIMING_SKIPPED,
                           flight->is_node);
    if (cell && (learning_is_on() || flight->gpu->counters.claim.held))
        steps_note_watching(&flight->gpu->profile.steps);
    if (cell && kernel->code.launches)
        flight->bracket =
            unseen_begin(flight->gpu, launch_queue(&flight->launch), kernel, cell->range);
    if (timed && flight->treatment == RUNS_COUNTED && flight->measurement.instead)
        timing_expect(
            flight->correlation,
            (struct expectation){.sample = flight->measurement.twin_sample,
                                 .kernel = kernel,
                                 .was_awaited = flight->measurement.offer.source->uses_counters});
    if (timed && is_free)
        timing_expect(
            flight->correlation,
            (struct expectation){.cell = cell,
                                 .unseen = unseen_cell(flight->bracket),
                                 .kernel = flight->is_node || flight->treatment ? kernel : NULL});
}

/* Under the lock. Returns whether that was all, as it is for most launches. */
static bool begin_freely(struct flight *flight)
{
    flight->watched = kernel_may_wait(flight->kernel) && any_gpu_may_count();
    flight->measurement =
        (struct measurement){&flight->gpu->counters, &flight->launch, .cell = flight->cell};
    if (flight->cell && measure_is_wanted(flight->gpu, &flight->measurement))
        return false;
    time_launch(flight);
    return true;
}

static CUfunction begin_measured(struct flight *flight)
{
    flight->treatment = measure_begin(flight->gpu, &flight->measurement);
    LOCKED;
    time_launch(flight);
    return flight->measurement.instead ? flight->measurement.instead : flight->launch.handle;
}

CUfunction flight_begin(struct flight *flight)
{
    {
        LOCKED;
        if (begin_freely(flight))
            return flight->launch.handle;
    }
    return begin_measured(flight);
}

void flight_end(struct flight *flight, bool launched)
{
    struct sample *sample = flight->treatment ? measure_end(flight->gpu, &flight->measurement,
                                                            flight->treatment, launched)
                                              : NULL;
    if (sample || flight->bracket || flight->watched || !launched) {
        LOCKED;
        if (sample && flight->treatment == RUNS_COUNTED && !flight->measurement.instead)
            timing_expect(flight->correlation, (struct expectation){.sample = sample,
                                                                    .kernel = flight->kernel,
                                                                    .was_awaited = true});
        unseen_end(flight->bracket, launched);
        if (launched && flight->watched)
            waiting_watch(launch_queue(&flight->launch), flight->kernel);
        if (!launched && flight->cell)
            profile_take_back_launch(flight->cell);
    }
    if (flight->treatment && !flight->measurement.not_stopped)
        gate_open();
}

CUfunction eager_enter(const struct launch *launch, uint32_t correlation)
{
    struct flight *flight = &current;
    struct context *context = context_find(launch->context);
    /* Under capture too, so that a graph's nodes find their kernels with any driver. */
    struct kernel *kernel = context ? kernel_of_launch(context->gpu->device.ordinal, launch) : NULL;
    if (!kernel || captures_include(launch_queue(launch)))
        return launch->handle;
    *flight = (struct flight){context->gpu, *launch, kernel, .correlation = correlation};
    struct position position = ranges_position();
    {
        LOCKED;
        if (!place(flight, context, position)) {
            flight->watched = kernel_may_wait(kernel) && any_gpu_may_count();
            sampling_rest();
            return launch->handle;
        }
        if (begin_freely(flight))
            return launch->handle;
    }
    return begin_measured(flight);
}

void eager_exit(bool launched)
{
    if (current.gpu)
        flight_end(&current, launched);
    if (current.gpu && current.cell && launched)
        origins_note_launch(current.cell);
    current.gpu = NULL;
}
