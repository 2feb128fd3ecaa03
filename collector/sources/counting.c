#include "collector/sources/counting.h"

#include <math.h>
#include <stdlib.h>

#include "collector/base/clock.h"
#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/program/autotuning.h"
#include "collector/program/calls.h"
#include "collector/program/waiting.h"
#include "collector/sources/refusal.h"

#define FREE_SECONDS 10.0
#define UNNOTICED_SHARE 0.02
#define SILENT_WINDOWS 3
/* Counts reach the CSV only once their window is closed. */
#define LONGEST_WINDOW_SECONDS 0.8
/* Held counters slow every launch a little, and getting them back takes 200 ms. */
#define IDLE_SECONDS 5.0
#define QUIET_SECONDS 0.05
#define QUIET_LAUNCHES 8192
#define TURN_SECONDS 1.0
#define TURN_IDLE_SECONDS 0.1
#define TURN_RETRY_SECONDS 0.005
#define TURN_COURTESY_SECONDS 0.3

void counting_prepare(struct device *device)
{
    if (device->counting || settings.options.mode == ROOF_MODE_TIME)
        return;
    struct counting *counting = calloc(1, sizeof *counting);
    if (!counting)
        return;
    counting->device = device;
    counting->scheduler = scheduler_make(settings.options.mode, &device->grouping);
    planner_start(&counting->planner, device->ordinal);
    device->counting = counting;
}

static void let_go(struct counting *counting)
{
    window_release(&counting->window);
    scheduler_counted(&counting->scheduler, -1);
    claim_release(&counting->turn);
}

/* Tallies are laid out by the plan, so a new plan starts all groups afresh. */
static void adopt_plan(struct counting *counting)
{
    for (struct group *group = counting->device->grouping.groups; group; group = group->next) {
        free(group->tally);
        group->tally = NULL;
        group->function->tallied_groups = NULL;
        group->settled_until = group->failed_windows = 0;
        group->obstacle = OBSTACLE_NONE;
        group->function->tensor_passes_tried = group->function->tensor_passes_used = 0;
    }
    counting->plan = counting->scheduler.plan = counting->planner.plan;
    counting->window =
        (struct window){.plan = counting->plan, .counters = counting->planner.counters};
}

static void name_missing_counters(const struct counting *counting)
{
    const struct plan *plan = counting->plan;
    const char *name = counting->device->name;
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

bool counting_ready(struct counting *counting)
{
    if (!counting || counting->stopped)
        return false;
    if (counting->plan)
        return true;
    double start = clock_seconds();
    bool planned = planner_wait(&counting->planner);
    counting->spent += clock_seconds() - start;
    if (!planned)
        return false;
    counting->stopped = !counting->planner.plan;
    if (counting->stopped) {
        refusal_report(counting->planner.refusal);
        return false;
    }
    log_detail("waited %.0f ms for the plan", 1e3 * counting->spent);
    adopt_plan(counting);
    name_missing_counters(counting);
    return true;
}

bool counting_anywhere(void)
{
    const struct device *device = devices;
    while (device && device->counting && device->counting->stopped)
        device = device->next;
    return device && settings.options.mode != ROOF_MODE_TIME;
}

double counting_step_done(struct counting *counting)
{
    counting->last_used_at = clock_seconds();
    double seconds = counting->last_used_at - counting->step_started_at;
    counting->spent += seconds;
    autotuning_note_count();
    device_mark_now(counting->device);
    return seconds;
}

double counting_budget_left(struct counting *counting)
{
    int mode = settings.options.mode;
    if (mode == ROOF_MODE_REPLAY || mode == ROOF_MODE_EVERY)
        return INFINITY;
    double budget = FREE_SECONDS + settings.options.counting_budget / 100 * clock_seconds();
    counting->scheduler.thrifty = counting->spent > budget / 2;
    counting->scheduler.lavish = counting->spent < UNNOTICED_SHARE * clock_seconds();
    return budget - counting->spent;
}

bool counting_take_turn(struct counting *counting)
{
    if (counting->turn.held)
        return true;
    double now = clock_seconds();
    if (now < counting->turn_retry_at)
        return false;
    counting->turn_since = now;
    if (!claim_take(&counting->turn, counting->device->uuid))
        counting->turn_retry_at = now + TURN_RETRY_SECONDS;
    return counting->turn.held;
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

static void give_up(struct counting *counting, struct roof_refusal refusal, bool at_end)
{
    const struct window_record *records = counting->window.records;
    bool faulted = context_has_failed(counting->window.context);
    bool hopeless = at_end || (records[0].believed && records[1].believed) ||
                    refusal.cupti_result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ||
                    refusal.cupti_result == CUPTI_ERROR_HARDWARE_BUSY;
    log_detail("the %s back end failed: %s gave %d", counting->plan->backend->name,
               refusal.call ? refusal.call : "no call", refusal.cupti_result);
    let_go(counting);
    if (faulted) {
        log_once("counting has stopped, because a kernel of the program failed");
        counting->stopped = counting->faulted = true;
    } else if (!hopeless && planner_try_another(&counting->planner)) {
        adopt_plan(counting);
    } else {
        refusal_report(refusal);
        counting->stopped = true;
    }
    failure_take();
}

bool counting_check(struct counting *counting, bool calls_succeeded)
{
    if (!calls_succeeded)
        give_up(counting, planner_refusal_of_failure(), false);
    else if (window_silent(&counting->window, SILENT_WINDOWS))
        give_up(counting, (struct roof_refusal){.kind = ROOF_REFUSAL_SILENT}, false);
    else
        return true;
    return false;
}

static bool may_wait_for_gpu(void)
{
    return !captures_any() && calls_drain() && waiting_clear();
}

void counting_pause(struct counting *counting)
{
    if (!counting || !counting->window.recipe || !may_wait_for_gpu())
        return;
    double start = clock_seconds();
    failure_take();
    counting_check(counting, window_close(&counting->window));
    counting->spent += clock_seconds() - start;
}

void counting_tend(struct counting *counting)
{
    if (!counting || !counting->turn.held)
        return;
    double now = clock_seconds(), idle = now - counting->last_used_at;
    bool contested = (now > counting->turn_since + TURN_SECONDS || idle > TURN_IDLE_SECONDS) &&
                     claim_contested(&counting->turn);
    const struct scheduler *scheduler = &counting->scheduler;
    bool gone_quiet =
        idle > QUIET_SECONDS && scheduler->now - scheduler->last_counted > QUIET_LAUNCHES;
    bool done = contested || gone_quiet || idle > IDLE_SECONDS;
    if (done ||
        (!counting->window.bound && now > counting->window.opened_at + LONGEST_WINDOW_SECONDS))
        counting_pause(counting);
    if (done && !counting->window.recipe && may_wait_for_gpu()) {
        let_go(counting);
        counting->turn_retry_at =
            contested && idle <= TURN_IDLE_SECONDS ? clock_seconds() + TURN_COURTESY_SECONDS : 0;
    }
}

void counting_forget_context(struct counting *counting, CUcontext context)
{
    if (!counting || counting->window.context != context)
        return;
    failure_take();
    counting_check(counting, window_close(&counting->window));
    let_go(counting);
}

void counting_finish(struct counting *counting)
{
    if (!counting)
        return;
    planner_finish(&counting->planner);
    if (!counting->device->grouping.groups || !counting_ready(counting))
        return;
    failure_take();
    bool clear = may_wait_for_gpu();
    if (clear && !window_close(&counting->window))
        give_up(counting, planner_refusal_of_failure(), true);
    else if (clear && window_silent(&counting->window, 1))
        give_up(counting, (struct roof_refusal){.kind = ROOF_REFUSAL_SILENT}, true);
    else if (clear)
        let_go(counting);
}
