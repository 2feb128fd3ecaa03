#include "collector/sources/planner.h"

#include <stdio.h>
#include <string.h>

#include "collector/base/clock.h"
#include "collector/base/libraries.h"
#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/base/thread.h"
#include "roofline/diagnosis/cupti_support.h"

#define PATIENCE_SECONDS 5.0
#define RETRY_SECONDS 0.5

/* The session interface goes first: it changes passes ten times as fast, and works on CUPTI 12.8.
 */
static const struct {
    const struct backend *backend;
    int choice;
} backends[] = {{&session_backend, ROOF_BACKEND_SESSION}, {&range_backend, ROOF_BACKEND_RANGE}};

struct roof_refusal planner_refusal_of_failure(void)
{
    struct failure failure = failure_take();
    return (struct roof_refusal){
        .kind = ROOF_REFUSAL_CALL_FAILED, .call = failure.call, .cupti_result = failure.result};
}

/* Each back end's functions are bound once, since another device may be calling them. */
static bool loaded(size_t index)
{
    static bool bound[sizeof backends / sizeof *backends];
    bound[index] = bound[index] || backends[index].backend->load();
    return bound[index];
}

bool planner_try_another(struct planner *planner)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&one_at_a_time);
    struct plan *plan = NULL;
    void *counters = NULL;
    while (!counters && planner->backends_tried < sizeof backends / sizeof *backends) {
        size_t index = planner->backends_tried++;
        int wanted = settings.options.backend;
        if ((wanted != ROOF_BACKEND_AUTO && wanted != backends[index].choice) || !loaded(index))
            continue;
        plan = plan_make(backends[index].backend, planner->chip, settings.metrics,
                         settings.metric_count);
        counters = plan ? plan->backend->create(plan->host, &plan->with_causes.set) : NULL;
    }
    pthread_mutex_unlock(&one_at_a_time);
    if (!counters)
        return false;
    planner->plan = plan;
    planner->counters = counters;
    log_detail("%s: %zu passes on the %s back end", planner->chip, plan->pass_count,
               plan->backend->name);
    return true;
}

static bool find_chip(struct planner *planner)
{
    PARAMS(CUpti_Profiler_Initialize, start);
    PARAMS(CUpti_Device_GetChipName, chip, .deviceIndex = (size_t)planner->ordinal);
    failure_take();
    if (!CALL(cupti, cuptiProfilerInitialize, &start)) {
        planner->refusal = planner_refusal_of_failure();
        return false;
    }
    const char *setup =
        roof_cupti_support((void *)cupti.cuptiProfilerDeviceSupported, planner->ordinal);
    if (setup && strcmp(setup, ROOF_CUPTI_SUPPORTED) != 0) {
        planner->refusal = (struct roof_refusal){.kind = ROOF_REFUSAL_UNSUPPORTED, .detail = setup};
        return false;
    }
    if (!CALL(cupti, cuptiDeviceGetChipName, &chip)) {
        planner->refusal = planner_refusal_of_failure();
        return false;
    }
    snprintf(planner->chip, sizeof planner->chip, "%s", chip.pChipName);
    log_detail("the profiler has started");
    return true;
}

static void *make_first_plan(void *argument)
{
    struct planner *planner = argument;
    inside_collector = true;
    if (!find_chip(planner) || planner_try_another(planner))
        return NULL;
    planner->refusal = planner_refusal_of_failure();
    if (!planner->refusal.call)
        planner->refusal.detail = "this CUPTI lacks the interface asked for, the libnvperf_host.so "
                                  "that belongs beside it, or metrics for this chip";
    return NULL;
}

void planner_start(struct planner *planner, int ordinal)
{
    planner->ordinal = ordinal;
    planner->running = thread_start(&planner->thread, "roof plan", make_first_plan, planner);
    if (!planner->running)
        planner->refusal = (struct roof_refusal){.call = "pthread_create"};
}

static bool ends_within(struct planner *planner, double seconds)
{
    struct timespec deadline = clock_deadline(seconds);
    if (planner->running)
        planner->running = pthread_timedjoin_np(planner->thread, NULL, &deadline) != 0;
    return !planner->running;
}

/*
 * The thread needs the loader's lock, which a library's constructor holds while it launches.
 * Nothing tells when that has returned, so the wait is tried again each time the launches have
 * doubled.
 */
bool planner_wait(struct planner *planner)
{
    uint64_t earlier = planner->waits++;
    bool doubled = (planner->waits & earlier) == 0;
    if (ends_within(planner, !earlier ? PATIENCE_SECONDS : doubled ? RETRY_SECONDS : 0))
        return true;
    log_once("the counters are not set up after %g s, so launches are only timed until they are. "
             "They can't be while a library's constructor runs.",
             PATIENCE_SECONDS);
    return false;
}

void planner_finish(struct planner *planner)
{
    ends_within(planner, PATIENCE_SECONDS);
}
