#include "collector/attach/lifecycle.h"

#include <stdlib.h>
#include <unistd.h>

#include "collector/attach/callbacks.h"
#include "collector/attach/monitor.h"
#include "collector/base/clock.h"
#include "collector/base/job.h"
#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/base/thread.h"
#include "collector/launches/activity.h"
#include "collector/output/file.h"
#include "collector/program/ranges.h"
#include "collector/sources/counting.h"
#include "collector/sources/refusal.h"
#include "roofline/model/status.h"

static atomic_bool started;
static pid_t collecting_process;

static pthread_mutex_t finishing = PTHREAD_MUTEX_INITIALIZER;

static void finish_and_unlock(void)
{
    if (callbacks_stop()) {
        inside_collector = true;
        monitor_finish();
        roof_status_send(ROOF_EVENT_FINISHED, "%s", "");
        refusal_exit_if_required();
    }
    pthread_mutex_unlock(&finishing);
}

static void finish(void)
{
    if (getpid() == collecting_process && pthread_mutex_lock(&finishing) == 0)
        finish_and_unlock();
}

/* The thread that finishes waits for the monitor, so the monitor must not wait for it. */
static void finish_unless_under_way(void)
{
    if (pthread_mutex_trylock(&finishing) == 0)
        finish_and_unlock();
}

static bool start_cupti(void)
{
    const char *problem = libraries_load_driver();
    if (problem) {
        refusal_report((struct roof_refusal){
            .kind = ROOF_REFUSAL_CALL_FAILED, .call = "libcuda", .detail = problem});
        return false;
    }
    problem = libraries_load_cupti();
    if (problem) {
        refusal_report((struct roof_refusal){.kind = ROOF_REFUSAL_NO_CUPTI, .detail = problem});
        return false;
    }
    roof_status_send(ROOF_EVENT_CUPTI, "%d %s", libraries.found.version, libraries.found.path);
    log_detail("CUPTI %d is %s", libraries.found.version, libraries.found.path);
    if (!libraries.found.answers || !callbacks_start(finish)) {
        refusal_report(planner_refusal_of_failure());
        return false;
    }
    if (!activity_start())
        refusal_report(planner_refusal_of_failure());
    return true;
}

void lifecycle_start(void)
{
    clock_start();
    started = true;
    roof_status_send(ROOF_EVENT_STARTED, "%s", "");
    const char *problem = settings_load();
    if (problem) {
        log_message("%s. %s", problem,
                    settings.options.require_counters ? "The program stops here."
                                                      : "The program runs without roof.");
        if (settings.options.require_counters)
            _exit(ROOF_EXIT_USAGE);
        return;
    }
    job_find_rank();
    file_prepare();
    inside_collector = true;
    bool collecting = start_cupti();
    inside_collector = false;
    refusal_exit_if_required();
    if (!collecting)
        return;
    collecting_process = getpid();
    monitor_start(finish_unless_under_way);
    atexit(finish);
    log_detail("collecting");
}

bool lifecycle_started(void)
{
    return started;
}

void lifecycle_after_fork(void)
{
    ranges_unlock();
    if (!started)
        return;
    callbacks_stop();
    file_forget();
    for (struct device *device = devices; device; device = device->next) {
        if (device->counting)
            claim_release(&device->counting->turn);
    }
}
