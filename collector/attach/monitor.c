#include "collector/attach/monitor.h"

#include <semaphore.h>

#include "collector/base/clock.h"
#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/base/thread.h"
#include "collector/launches/activity.h"
#include "collector/launches/losses.h"
#include "collector/launches/timing.h"
#include "collector/output/file.h"
#include "collector/output/summary.h"
#include "collector/program/autotuning.h"
#include "collector/program/clocks.h"
#include "collector/program/watchdog.h"
#include "collector/sources/counting.h"
#include "collector/sources/refusal.h"
#include "roofline/model/status.h"

#define TICK_SECONDS 0.1
#define WRITE_SECONDS 0.7
/* Starting NVML would cost a short run more than it tells. */
#define CLOCKS_AFTER_SECONDS 1.0
#define EXIT_PATIENCE_SECONDS 3.0

static pthread_t thread;
static bool running;
static sem_t stop;
static pthread_mutex_t file_lock = PTHREAD_MUTEX_INITIALIZER;
static void (*on_refusal)(void);

/* A number that changes whenever the rows may have; 0 before the first launch. Under the lock. */
static uint64_t progress_mark(void)
{
    uint64_t mark = timing_records();
    for (const struct device *device = devices; device; device = device->next) {
        const struct counting *counting = device->counting;
        mark += device->launches;
        if (counting && device->launches)
            mark += counting->stopped + window_believed(&counting->window);
    }
    return mark;
}

static void sample_clocks(bool at_end)
{
    if (!collector_lock_within(TICK_SECONDS))
        return;
    for (struct device *device = devices; device; device = device->next) {
        bool counts_cycles = device->counting && window_believed(&device->counting->window);
        uint64_t mark = device->launches + (uint64_t)device->timeline.summed_ns;
        bool wanted = at_end ? device->launches && !device->clock.count && !counts_cycles
                             : mark != device->mark_at_last_sample;
        device->mark_at_last_sample = mark;
        if (!wanted || (!at_end && clock_seconds() < CLOCKS_AFTER_SECONDS))
            continue;
        unsigned mhz;
        bool throttled;
        pthread_mutex_unlock(&collector_lock);
        bool read = clocks_read(device->uuid, &mhz, &throttled);
        if (!collector_lock_within(TICK_SECONDS))
            return;
        if (read) {
            device->clock.count++;
            device->clock.sum_mhz += mhz;
            device->clock.throttled += throttled;
        }
    }
    pthread_mutex_unlock(&collector_lock);
}

static void send_progress(const struct rows *rows)
{
    size_t complete = 0;
    for (size_t i = 0; i < rows->count; i++)
        complete += roof_row_complete(&rows->at[i]->csv);
    roof_status_send(ROOF_EVENT_PROGRESS, "%zu %zu", complete, rows->count);
}

static void write_rows(bool final)
{
    static uint64_t written_mark;
    if (!collector_lock_within(final ? EXIT_PATIENCE_SECONDS : TICK_SECONDS))
        return;
    uint64_t mark = progress_mark();
    struct rows rows = {0};
    bool taken = mark && (final || mark != written_mark) && rows_take(&rows);
    written_mark = mark;
    pthread_mutex_unlock(&collector_lock);
    if (taken) {
        pthread_mutex_lock(&file_lock);
        file_write(&rows, final);
        pthread_mutex_unlock(&file_lock);
        send_progress(&rows);
    }
    if (taken && final && !settings.options.quiet && !roof_status_wanted())
        summary_print(&rows);
    rows_free(&rows);
}

static void for_each_counting(void (*action)(struct counting *), double patience)
{
    if (!collector_lock_within(patience))
        return;
    for (struct device *device = devices; device; device = device->next)
        action(device->counting);
    pthread_mutex_unlock(&collector_lock);
}

static void *run(void *unused)
{
    inside_collector = true;
    double written_at = 0;
    for (;;) {
        struct timespec deadline = clock_deadline(TICK_SECONDS);
        if (sem_timedwait(&stop, &deadline) == 0)
            return unused;
        watchdog_check();
        activity_flush(false);
        if (!timing_collect(TICK_SECONDS))
            continue;
        for_each_counting(counting_tend, TICK_SECONDS);
        if (refusal_exit_status())
            on_refusal();
        sample_clocks(false);
        if (clock_seconds() >= written_at + WRITE_SECONDS) {
            written_at = clock_seconds();
            write_rows(false);
        }
    }
}

void monitor_start(void (*abandon)(void))
{
    on_refusal = abandon;
    sem_init(&stop, 0, 0);
    running = thread_start(&thread, "roof", run, NULL);
}

void monitor_write_first(void)
{
    pthread_mutex_lock(&file_lock);
    if (!file_path())
        file_write(&(struct rows){0}, false);
    pthread_mutex_unlock(&file_lock);
}

void monitor_finish(void)
{
    sem_post(&stop);
    struct timespec deadline = clock_deadline(EXIT_PATIENCE_SECONDS);
    if (running && !pthread_equal(thread, pthread_self()) &&
        pthread_timedjoin_np(thread, NULL, &deadline) != 0)
        log_detail("the monitor has not stopped");
    if (!collector_lock_within(EXIT_PATIENCE_SECONDS)) {
        log_message("the program ended during a counted launch, so the CSV lacks its last moments");
        return;
    }
    pthread_mutex_unlock(&collector_lock);
    for_each_counting(counting_finish, EXIT_PATIENCE_SECONDS);
    timing_collect(EXIT_PATIENCE_SECONDS);
    losses_note_ending();
    failure_take();
    bool flushed = activity_flush(true);
    struct roof_refusal refusal = planner_refusal_of_failure();
    timing_collect(EXIT_PATIENCE_SECONDS);
    if (!flushed && !timing_records())
        refusal_report(refusal);
    sample_clocks(true);
    losses_report();
    if (!settings.options.quiet)
        autotuning_warn();
    write_rows(true);
    log_detail("finished");
}
