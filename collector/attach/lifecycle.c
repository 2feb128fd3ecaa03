#include "collector/attach/lifecycle.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "collector/attach/monitor.h"
#include "collector/attach/standby.h"
#include "collector/attach/subscription.h"
#include "collector/base/clock.h"
#include "collector/base/job.h"
#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/base/thread.h"
#include "collector/launches/gpus.h"
#include "collector/output/file.h"
#include "collector/program/ranges.h"
#include "collector/sources/counters.h"
#include "collector/sources/refusal.h"
#include "roofline/model/status.h"

static void finish(void);

static struct subscription subscription = {monitor_write_first, finish, .handle = NULL};
static atomic_bool started, finished;
static pid_t collecting_process;

static void finish(void)
{
    if (getpid() != collecting_process || atomic_exchange(&finished, true))
        return;
    subscription_stop(&subscription);
    inside_collector = true;
    monitor_finish();
    roof_status_send(ROOF_EVENT_FINISHED, "%s", "");
    refusal_exit_if_required();
}

void lifecycle_end_abruptly(void)
{
    int saved_errno = errno;
    if (getpid() == collecting_process && !finished)
        monitor_ask_to_conclude();
    errno = saved_errno;
}

bool lifecycle_is_subscribed(void)
{
    return subscription.active;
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
    if (!libraries.found.answers || !subscription_open(&subscription)) {
        refusal_report(planner_refusal_of_failure());
        return false;
    }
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
    if (!settings.options.standby)
        file_prepare();
    inside_collector = true;
    bool collecting = start_cupti();
    inside_collector = false;
    refusal_exit_if_required();
    if (!collecting)
        return;
    collecting_process = getpid();
    if (settings.options.standby)
        standby_start();
    monitor_start(&subscription);
    atexit(finish);
    at_quick_exit(lifecycle_end_abruptly);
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
    subscription_stop(&subscription);
    file_forget();
    standby_forget();
    for (struct gpu *gpu = gpus; gpu; gpu = gpu->next)
        claim_release(&gpu->counters.claim);
}
