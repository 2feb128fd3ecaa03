#include "collector/launches/sampling.h"

#include "collector/base/clock.h"
#include "collector/base/settings.h"
#include "collector/launches/activity.h"
#include "collector/profile/matching.h"
#include "collector/program/calls.h"

enum {
    LAUNCHES_BEFORE_SAMPLING = 8192,
    BURST = 512,
    PAUSE = 8192,
    /* Turning the records on and off costs as much as timing this many launches. */
    SHORTEST_BURST = 64,
    PACE_CHECK = 256,
    TIMINGS_OF_CELL = 4,
    /* A cell that the bursts keep missing is timed once in this many launches. */
    LONGEST_GAP = 4 * PAUSE / BURST,
    /* From here on, the cost for each block outweighs the 1.2 microseconds of a serial record. */
    MANY_BLOCKS = 32768,
};

/* With launches further apart than this, timing them all costs under 1 %. */
#define SLOW_PACE_SECONDS 250e-6
#define HEAVY_SHARE 0.02

static enum tracing tracing = TRACING_CONCURRENT;
static bool stopped;
static uint64_t launches, last_copy, change_at = LAUNCHES_BEFORE_SAMPLING;

static bool change_to(enum tracing wanted)
{
    if (tracing != wanted && (calls_drain() || tracing == TRACING_SERIAL) &&
        activity_trace_kernels(wanted))
        tracing = wanted;
    return tracing == wanted;
}

static void time_next(uint64_t count)
{
    bool was_off = tracing == TRACING_OFF;
    if (change_to(TRACING_CONCURRENT) && (was_off || change_at < launches + count))
        change_at = launches + count;
}

/* Serial records change nothing while all kernels are in one stream, and none of them waits. */
static bool suits_serial_records(const struct cell *cell, const struct launch *launch)
{
    static struct queue only_queue;
    if (launches == 0)
        only_queue = launch->queue;
    else if (tracing != TRACING_SERIAL)
        return false;
    return !stopped && cell && cell->group->function->waiting == WAITS_NEVER &&
           geometry_blocks(&launch->geometry) >= MANY_BLOCKS &&
           launch->queue.stream != CU_STREAM_PER_THREAD &&
           launch->queue.stream == only_queue.stream && launch->queue.context == only_queue.context;
}

static bool needs_timing(const struct device *device, const struct cell *cell)
{
    const struct group *group = cell->group;
    /* Where new groups keep coming for the same work, one duration each shows that it still is. */
    uint64_t least = matching_is_plausible(group->function) ? 1 : TIMINGS_OF_CELL;
    return cell->timings_asked < least ||
           cell->timings_skipped > LONGEST_GAP * cell->timings_asked ||
           (group->durations.sum_ns > HEAVY_SHARE * device->grouping.timed_ns &&
            durations_spread(&group->durations));
}

static void check_pace(struct device *device)
{
    static double last_check;
    static bool was_slow;
    double now = clock_seconds();
    bool slow = now - last_check > PACE_CHECK * SLOW_PACE_SECONDS;
    /* Once is only a wait between two steps. */
    if (slow && was_slow)
        time_next(BURST);
    was_slow = slow;
    last_check = now;
    if (tracing == TRACING_OFF)
        device_mark_now(device);
}

/* While any kind of record is on, CUPTI follows every call of the program. */
static void begin_pause(void)
{
    change_at = launches + PAUSE / 2 + hash_add(0, launches) % PAUSE;
    if (launches - last_copy > PAUSE)
        activity_trace_copies(false);
}

static void follow_schedule(struct device *device, const struct cell *cell)
{
    if (launches % PACE_CHECK == 0)
        check_pace(device);
    if (tracing == TRACING_OFF && launches >= change_at)
        time_next(BURST);
    else if (tracing == TRACING_SERIAL || (cell && needs_timing(device, cell)))
        time_next(SHORTEST_BURST);
    else if (launches >= change_at && !captures_any() && change_to(TRACING_OFF))
        begin_pause();
}

bool sampling_times(struct device *device, struct cell *cell, const struct launch *launch)
{
    if (suits_serial_records(cell, launch))
        change_to(TRACING_SERIAL);
    else if (stopped || settings.options.time_all || settings.options.mode == ROOF_MODE_TIME)
        change_to(TRACING_CONCURRENT);
    else
        follow_schedule(device, cell);
    launches++;
    if (cell)
        ++*(tracing == TRACING_OFF ? &cell->timings_skipped : &cell->timings_asked);
    return tracing != TRACING_OFF;
}

void sampling_note_copy(void)
{
    last_copy = launches;
    activity_trace_copies(true);
}

void sampling_stop(void)
{
    stopped = true;
    sampling_note_copy();
    change_to(TRACING_CONCURRENT);
}

void sampling_note_other_work(void)
{
    if (tracing == TRACING_SERIAL)
        change_to(TRACING_CONCURRENT);
}
