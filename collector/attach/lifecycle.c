#include "collector/attach/lifecycle.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/attach/environment.h"
#include "collector/attach/idle.h"
#include "collector/attach/monitor.h"
#include "collector/attach/standby.h"
#include "collector/attach/subscription.h"
#include "collector/base/clock.h"
#include "collector/base/job.h"
#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/base/thread.h"
#include "collector/launches/gpus.h"
#include "collector/launches/period.h"
#include "collector/origins/origins.h"
#include "collector/output/file.h"
#include "collector/output/path.h"
#include "collector/program/ranges.h"
#include "collector/program/reach.h"
#include "collector/program/waiting.h"
#include "collector/sources/counters.h"
#include "collector/sources/refusal.h"
#include "collector/thresholds.h"
#include "roofline/model/status.h"

static void finish(void);

static struct subscription subscription = {monitor_write_first, finish, .handle = NULL};
static atomic_bool started, finished, is_detached;
static bool is_run, has_gap;
static _Atomic pid_t collecting_process;

/*
 * Where required counters are refused, one thread writes the rows and ends the process. The
 * program's other threads wait for that, or they would go on and end it with a status of their own.
 */
static void await_stop_for_refusal(void)
{
    if (!refusal_exit_status() || inside_collector)
        return;
    struct timespec deadline = clock_deadline(EXIT_PATIENCE_SECONDS);
    while (clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &deadline, NULL) == EINTR)
        continue;
    inside_collector = true;
    _exit(refusal_exit_status());
}

static void finish(void)
{
    /* Once detached, CUPTI may be another profiler's. */
    if (getpid() != collecting_process || is_detached)
        return;
    if (atomic_exchange(&finished, true)) {
        await_stop_for_refusal();
        return;
    }
    subscription_stop(&subscription);
    inside_collector = true;
    monitor_finish();
    roof_status_send(ROOF_EVENT_FINISHED, "%s", "");
    refusal_exit_if_required();
}

void lifecycle_end_abruptly(void)
{
    if (getpid() != collecting_process)
        return;
    int saved_errno = errno;
    if (!finished)
        monitor_ask_to_conclude();
    await_stop_for_refusal();
    errno = saved_errno;
}

bool lifecycle_is_subscribed(void)
{
    return subscription.active;
}

static bool load_libraries(struct roof_refusal *refusal)
{
    const char *problem = libraries_load_driver();
    if (problem) {
        *refusal = (struct roof_refusal){
            .kind = ROOF_REFUSAL_CALL_FAILED, .call = "libcuda", .detail = problem};
        return false;
    }
    problem = libraries_load_cupti();
    if (problem) {
        *refusal = (struct roof_refusal){.kind = ROOF_REFUSAL_NO_CUPTI, .detail = problem};
        return false;
    }
    roof_status_send(ROOF_EVENT_CUPTI, "%d %s", libraries.found.version, libraries.found.path);
    log_detail("CUPTI %d is %s", libraries.found.version, libraries.found.path);
    return true;
}

static bool subscribe(struct roof_refusal *refusal)
{
    if (libraries.found.answers && subscription_open(&subscription))
        return true;
    *refusal = planner_refusal_of_failure();
    return false;
}

static void start_collecting(void)
{
    collecting_process = getpid();
    origins_start();
    if (period_includes_now())
        origins_expect_launches();
    monitor_start(&subscription);
    atexit(finish);
    at_quick_exit(lifecycle_end_abruptly);
    log_detail("collecting");
}

void lifecycle_expect_run(void)
{
    is_run = true;
    job_join();
    path_remember_folder();
    environment_announce();
    roof_status_send(ROOF_EVENT_LOADED, "%s", "");
}

static void start_run(void)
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
    struct roof_refusal refusal;
    bool was_inside = inside_collector;
    inside_collector = true;
    bool collecting = load_libraries(&refusal) && subscribe(&refusal);
    inside_collector = was_inside;
    if (!collecting)
        refusal_report(refusal);
    refusal_exit_if_required();
    if (collecting && settings.options.standby)
        standby_start();
    if (collecting)
        start_collecting();
}

void lifecycle_start_run(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!collecting_process)
        pthread_once(&once, start_run);
}

bool lifecycle_awaits_cuda(void)
{
    return is_run && !started;
}

static const char *explain(struct roof_refusal refusal)
{
    static char text[4096];
    refusal.cupti_version = libraries.found.version;
    refusal.driver_version = libraries.driver_version;
    FILE *out = fmemopen(text, sizeof text, "w");
    if (!out)
        return strerror(errno);
    if (!libraries.driver)
        fprintf(out, "there is no NVIDIA driver that roof can use: %s", refusal.detail);
    else if (refusal.cupti_result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        fputs("another profiler holds CUPTI, which serves one at a time. torch.profiler keeps it "
              "until the process ends, so use roof first or in a process of its own",
              out);
    else
        roof_refusal_explain(&refusal, out);
    fclose(out);
    return text;
}

/* Memory may have been shared with others by then, which a replay must not restore. */
static void assume_unknown_past(void)
{
    LOCKED;
    has_gap = true;
    contexts_note_gap();
    waiting_note_concurrency();
    if (settings.options.mode == ROOF_MODE_AUTO)
        settings.options.mode = ROOF_MODE_ROTATE;
    else if (settings.options.mode == ROOF_MODE_REPLAY)
        reach_note_shared();
}

static const char *start_for_blocks(void)
{
    struct roof_refusal refusal;
    if (environment_other_tool())
        return "CUDA_INJECTION64_PATH names another tool, and CUPTI serves one at a time";
    const char *problem = settings_load_for_blocks();
    if (problem)
        return problem;
    clock_start();
    job_find_rank();
    if (!load_libraries(&refusal) || !subscribe(&refusal))
        return explain(refusal);
    started = true;
    if (idle_has_contexts())
        assume_unknown_past();
    environment_announce_to_nvtx();
    start_collecting();
    return NULL;
}

const char *lifecycle_attach(void)
{
    struct roof_refusal refusal;
    if (is_run && !environment_other_tool())
        lifecycle_start_run();
    if (!collecting_process && !started)
        return start_for_blocks();
    if (collecting_process && getpid() != collecting_process)
        return "this process was forked from one that roof watches. Start it with "
               "multiprocessing's spawn method, or fork before roof starts";
    if (subscription.active)
        return NULL;
    if (!is_detached)
        return "roof has stopped collecting in this process, or could not start";
    if (!subscribe(&refusal))
        return explain(refusal);
    is_detached = false;
    monitor_pause(false);
    return NULL;
}

bool lifecycle_detach(void)
{
    if (is_run || !subscription.active)
        return true;
    monitor_pause(true);
    if (!subscription_close(&subscription)) {
        monitor_pause(false);
        return false;
    }
    LOCKED;
    for (struct gpu *gpu = gpus; gpu; gpu = gpu->next)
        planner_finish(&gpu->counters.planner);
    is_detached = has_gap = true;
    return true;
}

bool lifecycle_has_gap(void)
{
    return has_gap;
}

struct subscription *lifecycle_subscription(void)
{
    return &subscription;
}

void lifecycle_after_fork(void)
{
    ranges_unlock();
    if (!started)
        return;
    subscription_stop(&subscription);
    origins_forget();
    file_forget();
    standby_forget();
    for (struct gpu *gpu = gpus; gpu; gpu = gpu->next)
        claim_release(&gpu->counters.claim);
}
