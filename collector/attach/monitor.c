#include "collector/attach/monitor.h"

#include <errno.h>
#include <semaphore.h>

#include "collector/attach/standby.h"
#include "collector/base/clock.h"
#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/base/thread.h"
#include "collector/launches/activity.h"
#include "collector/launches/losses.h"
#include "collector/launches/period.h"
#include "collector/launches/timing.h"
#include "collector/launches/unseen.h"
#include "collector/launches/upkeep.h"
#include "collector/launches/watchdog.h"
#include "collector/origins/origins.h"
#include "collector/output/file.h"
#include "collector/output/summary.h"
#include "collector/program/autotuning.h"
#include "collector/program/clocks.h"
#include "collector/sources/refusal.h"
#include "collector/sources/twin_cache.h"
#include "collector/thresholds.h"
#include "roofline/model/status.h"

#define TICK_SECONDS 0.1
/* Starting NVML would cost a short run more than it tells. */
#define CLOCKS_AFTER_SECONDS 1.0

static pthread_t thread;
static bool running;
static atomic_bool stopping;
static sem_t wake, concluded;
static pthread_mutex_t file_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t tick_lock = PTHREAD_MUTEX_INITIALIZER;
static bool paused;

/* A number that changes whenever the rows may have; 0 before the first launch. */
static uint64_t progress_mark(double patience)
{
    LOCKED_WITHIN(patience);
    uint64_t mark = locked ? timing_records() + twin_cache_collect() : 0;
    for (const struct gpu *gpu = locked ? gpus : NULL; gpu; gpu = gpu->next) {
        const struct counters *counters = &gpu->counters;
        if (gpu->launches)
            mark += gpu->launches + counters->stopped + counters->window.believed[0] +
                    counters->window.believed[1];
    }
    return mark;
}

static bool wants_clock(struct gpu *gpu, bool at_end)
{
    LOCKED_WITHIN(TICK_SECONDS);
    if (!locked)
        return false;
    uint64_t mark = gpu->launches + (uint64_t)gpu->profile.timeline.summed_ns,
             last = gpu->clock.mark_at_last;
    gpu->clock.mark_at_last = mark;
    return at_end ? gpu->launches && !gpu->clock.count && !gpu->counters.window.readings.longest_ns
                  : mark != last && clock_seconds() >= CLOCKS_AFTER_SECONDS;
}

static void sample_clocks(bool at_end)
{
    for (struct gpu *gpu = gpus; gpu; gpu = gpu->next) {
        unsigned mhz;
        bool throttled;
        if (wants_clock(gpu, at_end) && clocks_read(gpu->device.uuid, &mhz, &throttled)) {
            gpu->clock.count++;
            gpu->clock.sum_mhz += mhz;
            gpu->clock.throttled += throttled;
        }
    }
}

static void write_rows(bool final)
{
    static uint64_t written_marks[2];
    double patience = final ? EXIT_PATIENCE_SECONDS : TICK_SECONDS;
    uint64_t mark = progress_mark(patience);
    struct rows rows = {0};
    if (mark && mark != written_marks[final] && rows_take(&rows, patience)) {
        pthread_mutex_lock(&file_lock);
        written_marks[final] = file_write(&rows, final) ? mark : 0;
        pthread_mutex_unlock(&file_lock);
        size_t complete = 0;
        for (size_t i = 0; i < rows.count; i++)
            complete += roof_row_complete(&rows.at[i]->csv);
        roof_status_send(ROOF_EVENT_PROGRESS, "%zu %zu", complete, rows.count);
        if (final && !settings.options.quiet && !roof_status_wanted())
            summary_print(&rows);
    }
    rows_free(&rows);
}

/* A process is most likely to be ended by a signal while it is young. */
static void write_if_due(void)
{
    static double written_at, spent;
    double now = clock_seconds(), start = clock_thread_seconds();
    if (spent > WRITING_SECONDS + WRITING_SHARE * now ||
        (now > YOUNG_PROCESS_SECONDS && now < written_at + WRITE_SECONDS))
        return;
    written_at = now;
    write_rows(false);
    spent += clock_thread_seconds() - start;
}

static bool flush(bool forced, double patience)
{
    if (!gate_enter_within(patience))
        return true;
    bool flushed = activity_flush(forced);
    gate_leave();
    return flushed;
}

static bool collect(double patience)
{
    if (!timing_collect(patience))
        return false;
    contexts_forget_ended();
    LOCKED;
    unseen_collect();
    twin_cache_collect();
    return true;
}

static bool conclude_counting(void)
{
    if (!gate_close(EXIT_PATIENCE_SECONDS))
        return false;
    upkeep_release_all();
    for (struct gpu *gpu = gpus; gpu; gpu = gpu->next) {
        LOCKED;
        counters_conclude(&gpu->counters);
    }
    gate_open();
    return true;
}

static void conclude(void)
{
    if (!conclude_counting())
        log_message(
            "the program ended inside a call to the driver, so the CSV may lack its last moments");
    collect(EXIT_PATIENCE_SECONDS);
    losses_note_ending();
    failure_take();
    bool flushed = flush(true, TICK_SECONDS);
    struct roof_refusal refusal = planner_refusal_of_failure();
    collect(EXIT_PATIENCE_SECONDS);
    if (!flushed && !timing_records())
        refusal_report(refusal);
    sample_clocks(true);
    losses_report();
    if (!settings.options.quiet)
        autotuning_warn();
    if (settings.options.standby)
        standby_finish();
    else
        write_rows(true);
    log_detail("finished");
}

static void follow_period(struct subscription *subscription)
{
    if (settings.options.standby)
        standby_tend();
    if (!period_is_near())
        subscription_doze(subscription);
    else if (!period_is_over())
        subscription_wake(subscription);
    else if (timing_is_drained())
        subscription_close(subscription);
}

static void tick(struct subscription *subscription)
{
    watchdog_check();
    flush(false, TICK_SECONDS);
    if (!collect(TICK_SECONDS))
        return;
    upkeep_tend();
    if (refusal_exit_status())
        subscription->on_refusal();
    follow_period(subscription);
    sample_clocks(false);
    losses_tend();
    origins_tend();
    if (!settings.options.standby)
        write_if_due();
}

static void *run(void *subscription)
{
    inside_collector = true;
    for (;;) {
        struct timespec deadline = clock_deadline(TICK_SECONDS);
        if (sem_timedwait(&wake, &deadline) != 0) {
            pthread_mutex_lock(&tick_lock);
            if (!paused)
                tick(subscription);
            pthread_mutex_unlock(&tick_lock);
        } else if (stopping) {
            return NULL;
        } else {
            conclude();
            roof_status_send(ROOF_EVENT_FINISHED, "%s", "");
            sem_post(&concluded);
        }
    }
}

void monitor_start(struct subscription *subscription)
{
    sem_init(&wake, 0, 0);
    sem_init(&concluded, 0, 0);
    running = thread_start(&thread, "roof", run, subscription);
}

void monitor_pause(bool on)
{
    pthread_mutex_lock(&tick_lock);
    paused = on;
    pthread_mutex_unlock(&tick_lock);
}

void monitor_take_in(bool forced)
{
    flush(forced, EXIT_PATIENCE_SECONDS);
    collect(EXIT_PATIENCE_SECONDS);
}

void monitor_write_first(void)
{
    pthread_mutex_lock(&file_lock);
    if (!file_path() && !settings.options.standby)
        file_write(&(struct rows){0}, false);
    pthread_mutex_unlock(&file_lock);
}

void monitor_finish(void)
{
    stopping = true;
    sem_post(&wake);
    struct timespec deadline = clock_deadline(EXIT_PATIENCE_SECONDS);
    if (running && !pthread_equal(thread, pthread_self()) &&
        pthread_timedjoin_np(thread, NULL, &deadline) != 0)
        log_detail("the monitor has not stopped");
    conclude();
}

void monitor_ask_to_conclude(void)
{
    if (!running || stopping)
        return;
    sem_post(&wake);
    struct timespec deadline = clock_deadline(EXIT_PATIENCE_SECONDS);
    while (sem_timedwait(&concluded, &deadline) != 0 && errno == EINTR)
        continue;
}
