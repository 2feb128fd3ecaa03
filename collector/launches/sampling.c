#include "collector/launches/sampling.h"

#include <sys/param.h>

#include "collector/base/clock.h"
#include "collector/base/settings.h"
#include "collector/launches/activity.h"
#include "collector/profile/profile.h"
#include "collector/thresholds.h"

#define PACE_CHECK 256
#define LOTS (1U << 30)

static bool pausing, times_everything, graphs_had_records, serial_is_ruled_out;
static unsigned holders;
static uint64_t launches, last_copy, last_news, change_at = LAUNCHES_BEFORE_SAMPLING;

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
 * it out of step with durations that repeat. Those that have been steady may yet drift, so about
 * one of the recent launches is timed in any case.
 */
static bool is_drawn(const struct cell *cell)
{
    double variance = durations_relative_variance(&cell->durations);
    double enough = MAX(variance / (ERROR_OF_TOTAL_TIME * ERROR_OF_TOTAL_TIME), 2 / RECENT_SHARE);
    double lot = (double)(hash_add(hash_add(0, cell->launches), 0) % LOTS) / LOTS;
    return lot * (enough + 2 * (double)cell->launches) < enough;
}

/* The latest sample needs the duration of a launch after it, but not of all until that is in. */
static bool follows_sample(const struct history *history)
{
    const struct sample *latest = history->followed;
    return latest && !latest->later_count && history->asked_since_sample < TIMINGS_OF_CELL;
}

bool sampling_needs(const struct gpu *gpu, const struct cell *cell)
{
    const struct group *group = cell->group;
    if (cell->timings_asked < TIMINGS_OF_CELL && !group->family->coarsened)
        last_news = launches;
    /* Where new groups keep coming for the same work, one duration each shows that it still is. */
    return cell->timings_asked < (group->family->coarsened ? 1 : TIMINGS_OF_CELL) ||
           follows_sample(&group->history) ||
           (group->durations.sum_ns > HEAVY_SHARE * gpu->profile.all_ns && is_drawn(cell));
}

static void check_pace(struct gpu *gpu)
{
    static uint64_t checked_at;
    static double last_check;
    static bool was_slow;
    if (launches < checked_at + PACE_CHECK)
        return;
    double now = clock_seconds();
    bool slow = now - last_check > (double)(launches - checked_at) * SLOW_PACE_SECONDS;
    /* Once is only a wait between two steps. */
    if (slow && was_slow)
        time_next(TIMED_BURST);
    was_slow = slow;
    last_check = now;
    checked_at = launches;
    if (pausing)
        gpu_mark_now(gpu);
}

static void pause_records(void)
{
    uint64_t length =
        MIN(MAX((launches - last_news) / STEADY_LAUNCHES_PER_PAUSE, SHORTEST_PAUSE), LONGEST_PAUSE);
    pausing = true;
    change_at = launches + length / 2 + hash_add(0, launches) % length;
    /* While any kind of record is on, CUPTI follows every call of the program. */
    if (launches - last_copy > SHORTEST_PAUSE)
        activity_trace_copies(false);
}

static void follow_schedule(struct gpu *gpu, bool needed)
{
    check_pace(gpu);
    if (pausing && launches >= change_at)
        time_next(TIMED_BURST);
    else if (needed)
        time_next(SHORTEST_BURST);
    else if (launches >= change_at)
        pause_records();
}

static bool options_time_all(void)
{
    return settings.options.time_all || settings.options.mode == ROOF_MODE_TIME;
}

static bool turn(enum tracing wanted)
{
    if (!holders)
        activity_trace_kernels(wanted);
    return activity_traces_kernels();
}

bool sampling_times(struct gpu *gpu, const struct cell *cell, const struct launch *launch,
                    bool needed)
{
    bool serial = suits_serial_records(cell, launch);
    if (serial || times_everything || options_time_all())
        pausing = false;
    else
        follow_schedule(gpu, needed || (cell && sampling_needs(gpu, cell)));
    launches++;
    return turn(serial ? TRACING_SERIAL : pausing ? TRACING_OFF : TRACING_CONCURRENT);
}

bool sampling_wants_graph(struct gpu *gpu, size_t kernels, bool needed)
{
    serial_is_ruled_out = true;
    follow_schedule(gpu, needed);
    launches += kernels;
    return holders ? activity_traces_kernels() : !pausing;
}

bool sampling_hold(bool on)
{
    bool is_on = turn(on || times_everything ? TRACING_CONCURRENT : TRACING_OFF);
    holders++;
    return is_on;
}

void sampling_let_go(void)
{
    holders--;
}

void sampling_time_everything(void)
{
    times_everything = graphs_had_records = serial_is_ruled_out = true;
    activity_trace_kernels(TRACING_CONCURRENT);
}

bool sampling_times_every_graph(void)
{
    return graphs_had_records || options_time_all();
}

void sampling_note_copy(bool collected)
{
    last_copy = launches;
    if (!collected)
        sampling_rest();
    activity_trace_copies(collected);
}

void sampling_note_wait(void)
{
    serial_is_ruled_out = true;
}

void sampling_rest(void)
{
    serial_is_ruled_out = true;
    if (!times_everything && !holders)
        activity_rest();
}

void sampling_stop(void)
{
    times_everything = false;
    sampling_rest();
}
