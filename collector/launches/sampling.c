#include "collector/launches/sampling.h"

#include <sys/param.h>

#include "collector/base/clock.h"
#include "collector/base/settings.h"
#include "collector/launches/activity.h"
#include "collector/profile/profile.h"
#include "collector/thresholds.h"

#define PACE_CHECK 256
#define LOTS (1U << 30)

static bool pausing, times_everything, serial_is_ruled_out;
static uint64_t launches, last_copy, last_needed, change_at = LAUNCHES_BEFORE_SAMPLING;

static void time_next(uint64_t count)
{
    if (pausing || change_at < launches + count)
        change_at = launches + count;
    pausing = false;
}

/* Serial records change nothing while all kernels are in one stream, and none of them waits. */
static bool suits_serial_records(const struct cell *cell, const struct launch *launch)
{
    static struct queue only;
    struct queue queue = launch_queue(launch);
    only = launches ? only : queue;
    serial_is_ruled_out = serial_is_ruled_out || !cell || kernel_may_wait(kernel_of(cell->group)) ||
                          geometry_blocks(&cell->group->geometry) < MANY_BLOCKS ||
                          queue.stream == CU_STREAM_PER_THREAD || queue.stream != only.stream ||
                          queue.context != only.context;
    return !serial_is_ruled_out;
}

/*
 * The more a cell's durations spread, the likelier a launch is to be timed. The chance falls with
 * the number of launches in a way that keeps the error of their total the same. Drawing lots keeps
 * it out of step with durations that repeat.
 */
static bool is_drawn(const struct cell *cell)
{
    double enough =
        durations_relative_variance(&cell->durations) / (ERROR_OF_TOTAL_TIME * ERROR_OF_TOTAL_TIME);
    double lot = (double)(hash_add(hash_add(0, cell->launches), 0) % LOTS) / LOTS;
    return lot * (enough + 2 * (double)cell->launches) < enough;
}

bool sampling_is_needed(const struct profile *profile, const struct cell *cell)
{
    const struct group *group = cell->group;
    const struct sample *latest = group->history.followed;
    /* Where new groups keep coming for the same work, one duration each shows that it still is. */
    return cell->timings_asked < (group->family->coarsened ? 1 : TIMINGS_OF_CELL) ||
           (latest && !latest->later_count) ||
           (group->durations.sum_ns > HEAVY_SHARE * profile->all_ns && is_drawn(cell));
}

static void check_pace(struct gpu *gpu)
{
    static double checked_at;
    static uint64_t checked;
    static bool was_slow;
    if (launches < checked + PACE_CHECK)
        return;
    double now = clock_seconds();
    bool slow = now - checked_at > (double)(launches - checked) * SLOW_PACE_SECONDS;
    /* Once is only a wait between two steps. */
    if (slow && was_slow)
        time_next(TIMED_BURST);
    was_slow = slow;
    checked_at = now;
    checked = launches;
    if (pausing)
        gpu_mark_now(gpu);
}

static void pause_records(void)
{
    uint64_t length = MIN(MAX((launches - last_needed) / STEADY_LAUNCHES_PER_PAUSE, SHORTEST_PAUSE),
                          LONGEST_PAUSE);
    pausing = true;
    change_at = launches + length / 2 + hash_add(0, launches) % length;
    /* While any kind of record is on, CUPTI follows every call of the program. */
    if (launches - last_copy > SHORTEST_PAUSE)
        activity_trace_copies(false);
}

static void follow_schedule(struct gpu *gpu, bool needed)
{
    check_pace(gpu);
    last_needed = needed ? launches : last_needed;
    if (pausing && launches >= change_at)
        time_next(TIMED_BURST);
    else if (needed)
        time_next(SHORTEST_BURST);
    else if (launches >= change_at)
        pause_records();
}

static bool times(struct gpu *gpu, unsigned kernels, bool serial, bool needed)
{
    if (serial || times_everything || settings.options.time_all ||
        settings.options.mode == ROOF_MODE_TIME)
        pausing = false;
    else
        follow_schedule(gpu, needed);
    launches += kernels;
    return activity_trace_kernels(serial    ? TRACING_SERIAL
                                  : pausing ? TRACING_OFF
                                            : TRACING_CONCURRENT) &&
           !pausing;
}

bool sampling_times(struct gpu *gpu, const struct cell *cell, const struct launch *launch,
                    bool needed)
{
    return times(gpu, 1, suits_serial_records(cell, launch),
                 needed || (cell && sampling_is_needed(&gpu->profile, cell)));
}

bool sampling_times_graph(struct gpu *gpu, const struct graph_facts *facts, bool needed)
{
    serial_is_ruled_out = true;
    /* Another thread's pause would take away the records by which its launches are counted. */
    times_everything |= !facts->is_listed;
    if (facts->has_copies || !facts->is_listed)
        sampling_note_copy();
    return times(gpu, facts->kernels, false, needed);
}

bool sampling_pauses(void)
{
    return pausing;
}

void sampling_note_copy(void)
{
    last_copy = launches;
    activity_trace_copies(true);
}

void sampling_note_wait(void)
{
    serial_is_ruled_out = true;
}

void sampling_rest(void)
{
    serial_is_ruled_out = true;
    activity_rest();
}
