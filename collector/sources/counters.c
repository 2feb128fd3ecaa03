#include "collector/sources/counters.h"

#include <stdlib.h>

#include "collector/base/clock.h"
#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/sources/costs.h"
#include "collector/sources/refusal.h"
#include "collector/thresholds.h"

#define SILENT_WINDOWS 3
#define QUIET_SECONDS 0.1
#define RETRY_SECONDS 0.005
/* A process that had to give way while it counted lets the other one claim the counters first. */
#define COURTESY_SECONDS 0.3

void counters_prepare(struct counters *counters, const struct device *device,
                      struct profile *profile)
{
    *counters = (struct counters){device, profile, .pass = -1,
                                  .stopped = settings.options.mode == ROOF_MODE_TIME ||
                                             settings.options.source == ROOF_SOURCE_SOFTWARE};
    if (!counters->stopped)
        planner_start(&counters->planner, device->ordinal);
}

static void let_go(struct counters *counters, bool context_has_ended)
{
    window_release(&counters->window, context_has_ended);
    counters->pass = -1;
    claim_release(&counters->claim);
}

static void adopt_plan(struct counters *counters)
{
    map_clear(&counters->window.readings.progress, free);
    counters->plan = counters->planner.plan;
    counters->refusal_of_causes.call = NULL;
    counters->window =
        (struct window){.readings.plan = counters->plan, .counters = counters->planner.counters};
}

static void name_missing_counters(const struct counters *counters)
{
    const struct plan *plan = counters->plan;
    const char *name = counters->device->name;
    for (size_t i = 0; i < settings.metric_count; i++) {
        if (!plan->of_quantity[QUANTITY_EXTRA + i])
            log_message(
                "ROOF_METRICS (--metrics): %s has no metric %s, so that column stays empty. "
                "`ncu --query-metrics` lists the names.",
                name, settings.metrics[i]);
    }
    if (!plan->of_quantity[QUANTITY_DRAM_READ])
        log_once("%s has no DRAM counters: those cells stay empty, and kernels are set against the "
                 "L2 roof",
                 name);
    if (!plan->of_role[ROLE_TENSOR])
        log_once("%s has no tensor counters in this CUPTI: those cells stay empty unless tensor "
                 "work is ruled out",
                 name);
}

bool counters_ready(struct counters *counters)
{
    if (counters->stopped || counters->plan || !planner_wait(&counters->planner))
        return counters->plan && !counters->stopped;
    counters->stopped = !counters->planner.plan;
    if (counters->stopped) {
        refusal_report(counters->planner.refusal);
        return false;
    }
    adopt_plan(counters);
    name_missing_counters(counters);
    return true;
}

unsigned counters_cause_roles(const struct counters *counters)
{
    return counters->without_causes ? 0 : plan_roles(counters->plan, ~0ULL) & CAUSE_ROLES;
}

double counters_setup_seconds(const struct counters *counters, int pass)
{
    bool patched = pass < 0 || counters->plan->patching & pass_bit((size_t)pass);
    if (!counters->window.context || patched != counters->patched)
        return SESSION_SECONDS;
    return patched || (pass == counters->pass && counters->window.recipe) ? 0 : PASS_CHANGE_SECONDS;
}

struct device_memory counters_memory(void)
{
    size_t free_bytes = 0, total = 0;
    driver.cuMemGetInfo_v2(&free_bytes, &total);
    return (struct device_memory){(double)(total - free_bytes), (double)free_bytes};
}

bool counters_are_taken(const struct counters *counters)
{
    return !counters->claim.held && clock_seconds() < counters->retry_at;
}

bool counters_claim(struct counters *counters)
{
    double now = clock_seconds();
    if (counters->claim.held || counters_are_taken(counters))
        return counters->claim.held;
    counters->claimed_at = counters->last_used_at = now;
    if (!claim_take(&counters->claim, counters->device->uuid)) {
        counters->retry_at = now + RETRY_SECONDS;
        counters->profile->shares_gpu = true;
    }
    return counters->claim.held;
}

/* After a kernel's fault every call fails, and the counters are not to blame. */
static bool context_has_failed(CUcontext context)
{
    if (!context || driver.cuCtxPushCurrent_v2(context) != CUDA_SUCCESS)
        return false;
    CUresult state = driver.cuStreamQuery(CU_STREAM_LEGACY);
    driver.cuCtxPopCurrent_v2(&(CUcontext){0});
    return state != CUDA_SUCCESS && state != CUDA_ERROR_NOT_READY;
}

static void give_up(struct counters *counters, struct roof_refusal refusal, bool at_end)
{
    const unsigned *believed = counters->window.believed;
    bool faulted = context_has_failed(counters->window.context);
    bool hopeless = at_end || (believed[0] && believed[1]) ||
                    refusal.cupti_result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ||
                    refusal.cupti_result == CUPTI_ERROR_HARDWARE_BUSY;
    log_detail("the %s back end failed: %s gave %d", counters->plan->backend->name,
               refusal.call ? refusal.call : "no call", refusal.cupti_result);
    let_go(counters, false);
    if (faulted) {
        log_once("counting has stopped, because a kernel of the program failed");
        counters->stopped = counters->faulted = true;
    } else if (!hopeless && planner_try_another(&counters->planner)) {
        adopt_plan(counters);
    } else {
        refusal_report(refusal);
        counters->stopped = true;
    }
    failure_take();
}

/* Rows do not need these passes, so the others go on in a new session. */
static void give_up_causes(struct counters *counters)
{
    struct roof_refusal refusal = counters->refusal_of_causes = planner_refusal_of_failure();
    log_detail("causes get no more passes: %s gave %d", refusal.call ? refusal.call : "no call",
               refusal.cupti_result);
    let_go(counters, false);
    counters->without_causes = true;
    failure_take();
}

static bool check(struct counters *counters, bool calls_succeeded)
{
    if (!calls_succeeded && counters->window.seeks_cause)
        give_up_causes(counters);
    else if (!calls_succeeded)
        give_up(counters,
                counters->refusal_of_causes.call ? counters->refusal_of_causes
                                                 : planner_refusal_of_failure(),
                false);
    else if (window_silent(&counters->window, SILENT_WINDOWS))
        give_up(counters, (struct roof_refusal){.kind = ROOF_REFUSAL_SILENT}, false);
    else
        return true;
    return false;
}

bool counters_begin(struct counters *counters, CUcontext context, const struct recipe *recipe,
                    enum window_style style, size_t capacity)
{
    struct window *window = &counters->window;
    failure_take();
    if (window->recipe != recipe || window->context != context || window->style != style) {
        bool patched = style == WINDOW_REPLAY || recipe->set.patches_code;
        if (!window->context || patched != counters->patched)
            counters->kept_bytes = 0;
        if (!check(counters, window_close(window)) ||
            !check(counters, window_open(window, context, recipe, style, capacity)))
            return false;
        counters->patched = patched;
        counters->pass = style == WINDOW_REPLAY ? -1 : __builtin_ctzll(recipe->passes);
        counters->opened_at = counters->profile->now;
    }
    return check(counters, counters->plan->backend->begin(window->counters));
}

struct sample *counters_end(struct counters *counters, const struct cell *cell, unsigned roles,
                            enum quality quality)
{
    struct window *window = &counters->window;
    bool succeeded = counters->plan->backend->end(window->counters);
    struct sample *sample = cell ? window_expect(window, cell, roles, quality) : NULL;
    if (succeeded && (!cell || window_full(window)))
        succeeded = window_close(window);
    check(counters, succeeded);
    counters->last_used = counters->profile->now;
    counters->last_used_at = clock_seconds();
    return sample;
}

void counters_read(struct counters *counters)
{
    failure_take();
    if (counters->window.recipe)
        check(counters, window_close(&counters->window));
}

void counters_release(struct counters *counters)
{
    counters_read(counters);
    if (claim_contested(&counters->claim)) {
        counters->profile->shares_gpu = true;
        if (clock_seconds() < counters->last_used_at + QUIET_SECONDS)
            counters->retry_at = clock_seconds() + COURTESY_SECONDS;
    }
    let_go(counters, false);
}

bool counters_should_release(const struct counters *counters)
{
    double now = clock_seconds(), idle = now - counters->last_used_at;
    if (!counters->claim.held)
        return false;
    return idle > IDLE_SECONDS ||
           (idle > QUIET_SECONDS && counters->profile->now - counters->last_used > IDLE_LAUNCHES) ||
           ((idle > QUIET_SECONDS || now > counters->claimed_at + CONTESTED_SECONDS) &&
            claim_contested(&counters->claim));
}

/* The back end may still take its session to be open, so it is not used again. */
void counters_forget_context(struct counters *counters, CUcontext context)
{
    if (counters->window.context != context)
        return;
    let_go(counters, true);
    void *fresh =
        counters->plan->backend->create(counters->plan->host, &counters->plan->with_causes.set);
    counters->window.counters = fresh;
    counters->stopped |= !fresh;
}

void counters_conclude(struct counters *counters)
{
    planner_finish(&counters->planner);
    if (counters->profile->groups && counters_ready(counters) &&
        window_silent(&counters->window, 1))
        give_up(counters, (struct roof_refusal){.kind = ROOF_REFUSAL_SILENT}, true);
}
