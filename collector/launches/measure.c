#include "collector/launches/measure.h"

#include <math.h>

#include "collector/base/clock.h"
#include "collector/base/host_memory.h"
#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/base/thread.h"
#include "collector/launches/activity.h"
#include "collector/launches/timing.h"
#include "collector/launches/watchdog.h"
#include "collector/profile/profile.h"
#include "collector/program/autotuning.h"
#include "collector/program/captures.h"
#include "collector/program/reach.h"
#include "collector/program/waiting.h"
#include "collector/sources/checkpoint.h"
#include "collector/thresholds.h"

/* A call that outlasts the wait for the gate may block for long, so the wait is not repeated soon.
 */
#define GATE_SECONDS 0.02
#define GATE_RETRY_SECONDS 0.2
/* Counts reach the CSV only once their window is read. */
#define LONGEST_WINDOW_SECONDS 0.8
#define IDLE_WINDOW_SECONDS 0.1

/* Of offers that are equally good, the first is taken. Traffic is best counted late. */
static const struct source *const sources[] = {&replay_source, &patched_source, &hardware_source};

static enum reason hazard_of(struct gpu *gpu, const struct measurement *measurement)
{
    const struct group *group = measurement->cell->group;
    struct kernel *kernel = kernel_of(group);
    /* The counters would add in the kernels that it launches, and its time does not. */
    if (kernel->code.launches || readings_have_failed(&gpu->counters.window.readings, group))
        return REASON_UNCOUNTABLE;
    reach_judge_waiting(&gpu->device, measurement->launch, kernel);
    return waiting_threatens(launch_queue(measurement->launch), kernel) ? REASON_WAITS
                                                                        : REASON_NONE;
}

static void describe(struct gpu *gpu, const struct measurement *measurement, struct situation *now)
{
    const struct roof_options *options = &settings.options;
    const struct counters *counters = &gpu->counters;
    demand_survey(&gpu->profile, &gpu->survey);
    for (size_t pass = 0; pass < counters->plan->pass_count; pass++)
        gpu->survey.of_setting[pass].setup_seconds = counters_setup_seconds(counters, (int)pass);
    now->others = gpu->survey.of_setting;
    now->setting = counters->pass;
    now->likely_to_return = profile_loops(&gpu->profile);
    now->more_kernels_may_come = demand_may_grow(&gpu->profile);
    now->run_seconds = clock_seconds();
    now->seconds_left =
        BUDGET_SECONDS + options->counting_budget / 100 * now->run_seconds - gpu->spent;
    now->replay_seconds_left =
        checkpoint_works() ? options->replay_budget - gpu->spent_on_replays : 0;
    now->free_device_bytes = measurement->memory.free;
    now->free_host_bytes = options->mode == ROOF_MODE_REPLAY ? host_memory_available() : 0;
    for (size_t i = 0; i < sizeof sources / sizeof(struct source *); i++)
        sources[i]->offer(measurement, now);
    enum reason hazard = hazard_of(gpu, measurement);
    for (size_t i = 0; hazard && i < now->offer_count; i++)
        now->offers[i].obstacle = hazard;
}

static struct decision decide(struct gpu *gpu, const struct measurement *measurement)
{
    struct group *group = measurement->cell->group;
    struct situation now = {.mode = settings.options.mode, .setting = -1};
    if (!counters_ready(&gpu->counters))
        return (struct decision){0};
    now.need = demand_review(&gpu->profile, group, now.mode);
    bool any = now.need.unread || now.mode == ROOF_MODE_EVERY;
    for (enum role role = 0; role < ROLES; role++)
        any |= now.need.gain[role] > 0;
    if (any)
        describe(gpu, measurement, &now);
    struct decision decision = policy_decide(&now);
    demand_record(group, &now, decision);
    gpu->out_of_budget |= decision.beyond_budget;
    return decision;
}

/* Durations may still be on their way, and asking for the free memory takes long. Both are taken to
 * be favourable at first. */
bool measure_is_wanted(struct gpu *gpu, const struct launch *launch, struct cell *cell)
{
    const struct group *group = cell->group;
    if (gpu->counters.stopped || !demand_is_open(group) || captures_any())
        return false;
    double start = clock_seconds(), expected = group_expected_ns(group);
    struct measurement hoped = {&gpu->counters, launch, cell,
                                .expected_ns =
                                    isnan(expected) && group->launches > 1 ? 0 : expected,
                                .memory.free = INFINITY};
    bool wanted = decide(gpu, &hoped).action;
    gpu->spent += clock_seconds() - start;
    return wanted;
}

/* The monitor may only have met a counted launch, so its failures don't hold up the launches. */
static bool close_gate(bool to_measure)
{
    static _Atomic double retry_at[2];
    if (clock_seconds() < retry_at[to_measure])
        return false;
    bool closed = gate_close(GATE_SECONDS);
    retry_at[to_measure] = closed ? 0 : clock_seconds() + GATE_RETRY_SECONDS;
    return closed;
}

static bool way_is_clear(struct gpu *gpu, struct group *group, bool gate_is_closed)
{
    LOCKED;
    double start = clock_seconds();
    enum reason reason = REASON_NONE;
    if (gate_is_closed && !captures_any() && !waiting_clear_soon())
        reason = REASON_WAITS;
    else if (!gate_is_closed || captures_any() || !counters_claim(&gpu->counters))
        reason = REASON_BUSY;
    if (reason)
        demand_refuse(group, reason);
    gpu->spent += clock_seconds() - start;
    return !reason;
}

static bool wait_for_gpu(const struct group *group)
{
    watchdog_arm(kernel_of(group), 0);
    bool healthy = driver.cuCtxSynchronize() == CUDA_SUCCESS;
    watchdog_disarm();
    LOCKED;
    timing_catch_up();
    return healthy;
}

bool measure_stop_gpu(struct gpu *gpu, struct group *group)
{
    bool closed = close_gate(true),
         stopped = way_is_clear(gpu, group, closed) && wait_for_gpu(group);
    if (closed && !stopped)
        gate_open();
    return stopped;
}

static bool start(struct measurement *measurement, struct decision decision)
{
    const struct kernel *kernel = kernel_of(measurement->cell->group);
    struct cost cost = decision.offer.cost;
    log_detail("%s for %.60s: about %.0f ms, to explain %.3g %% of GPU time",
               decision.offer.source->name, kernel->name, 1e3 * (cost.setup_seconds + cost.seconds),
               100 * fmin(decision.gain, 1));
    measurement->offer = decision.offer;
    if (decision.offer.source->slows_launch)
        activity_trace_kernels(TRACING_OFF);
    if (!decision.offer.source->begin(measurement))
        return false;
    watchdog_arm(kernel, cost.seconds + fmax(measurement->expected_ns, 0) / 1e9);
    return true;
}

static void book(struct gpu *gpu, const struct measurement *measurement)
{
    double seconds = clock_seconds() - measurement->since;
    gpu->spent += seconds;
    gpu->spent_on_replays += measurement->offer.source == &replay_source ? seconds : 0;
}

/* A read, or a back end that fails, changes what is best. */
static enum treatment choose_and_start(struct gpu *gpu, struct measurement *measurement)
{
    LOCKED;
    measurement->expected_ns = group_expected_ns(measurement->cell->group);
    measurement->memory.free = INFINITY;
    for (int attempt = 0; attempt < 5; attempt++) {
        struct decision decision = decide(gpu, measurement);
        bool takes_memory = decision.offer.cost.device_bytes || decision.offer.setting < 0;
        if (decision.action == ACTION_NONE)
            break;
        if (takes_memory && isinf(measurement->memory.free)) {
            measurement->memory = counters_memory();
        } else if (decision.action == ACTION_READ) {
            counters_read(&gpu->counters);
        } else if (decision.offer.source == &replay_source &&
                   settings.options.mode == ROOF_MODE_AUTO) {
            measurement->offer = decision.offer;
            if (checkpoint_save(measurement->launch->context))
                return RUNS_ON_TRIAL;
        } else if (counters_claim(&gpu->counters) && start(measurement, decision)) {
            return decision.offer.source->slows_launch ? RUNS_SLOWED : RUNS_COUNTED;
        }
    }
    book(gpu, measurement);
    return RUNS_FREELY;
}

enum treatment measure_begin(struct gpu *gpu, struct measurement *measurement)
{
    if (!measure_stop_gpu(gpu, measurement->cell->group))
        return RUNS_FREELY;
    measurement->since = clock_seconds();
    enum treatment treatment = choose_and_start(gpu, measurement);
    if (treatment == RUNS_FREELY)
        gate_open();
    return treatment;
}

/* Returns whether memory is as it was before the launch, which must then be made again. */
static bool start_replay(struct gpu *gpu, struct measurement *measurement, bool *counted)
{
    LOCKED;
    measurement->expected_ns = group_expected_ns(measurement->cell->group);
    struct decision decision = decide(gpu, measurement);
    if (decision.offer.source != &replay_source || isnan(measurement->expected_ns) ||
        !checkpoint_restore())
        return false;
    checkpoint_free();
    *counted = start(measurement, decision);
    /* A back end that failed has left this launch, which may be the only one, to its successor. */
    if (!*counted && (decision = decide(gpu, measurement)).offer.source == &replay_source)
        *counted = counters_claim(&gpu->counters) && start(measurement, decision);
    return true;
}

/* `own_ns` is the duration of a launch that has run before, or NaN. */
static struct sample *finish(struct gpu *gpu, struct measurement *measurement, bool counted,
                             bool launched, double own_ns)
{
    LOCKED;
    struct sample *sample = counted ? measurement->offer.source->end(measurement, launched) : NULL;
    if (counted && !launched)
        readings_note_failure(&gpu->counters.window.readings, measurement->cell->group);
    if (sample)
        sample_set_duration(sample, own_ns);
    watchdog_disarm();
    decide(gpu, measurement); /* so that the other groups see what this one still needs */
    book(gpu, measurement);
    autotuning_note_count();
    gpu_mark_now(gpu);
    return sample;
}

struct sample *measure_end(struct gpu *gpu, struct measurement *measurement,
                           enum treatment treatment, bool launched)
{
    if (treatment != RUNS_ON_TRIAL)
        return finish(gpu, measurement, true, launched, NAN);
    double before = clock_seconds();
    bool counted = false, ended = launched && wait_for_gpu(measurement->cell->group);
    measurement->since += clock_seconds() - before; /* That was the program's own time. */
    bool undone = ended && start_replay(gpu, measurement, &counted);
    checkpoint_free();
    launched = undone && launch_submit(measurement->launch);
    finish(gpu, measurement, counted, launched, measurement->expected_ns);
    if (undone && !launched && !launch_submit(measurement->launch))
        log_message("%s could not be launched again for its replay, so its results are missing",
                    kernel_of(measurement->cell->group)->name);
    return NULL;
}

enum upkeep {
    LEAVE,
    READ,
    RELEASE,
};

/* With LEAVE, what is due by itself. */
static enum upkeep upkeep_of(const struct counters *counters, enum upkeep wanted)
{
    LOCKED_WITHIN(GATE_RETRY_SECONDS);
    if (!locked || !counters->claim.held)
        return LEAVE;
    if (wanted == RELEASE || (!wanted && counters_should_release(counters)))
        return RELEASE;
    double now = clock_seconds();
    bool due =
        !counters->window.bound && (now > counters->last_used_at + IDLE_WINDOW_SECONDS ||
                                    now > counters->window.opened_at + LONGEST_WINDOW_SECONDS);
    return counters->window.recipe && (wanted || due) ? READ : LEAVE;
}

static void keep_up(struct gpu *gpu, enum upkeep upkeep)
{
    LOCKED;
    double start = clock_seconds();
    if (!captures_any() && waiting_clear())
        (upkeep == READ ? counters_read : counters_release)(&gpu->counters);
    gpu->spent += clock_seconds() - start;
}

static void keep_all_up(enum upkeep wanted)
{
    contexts_forget_ended();
    for (struct gpu *gpu = gpus; gpu; gpu = gpu->next) {
        enum upkeep upkeep = upkeep_of(&gpu->counters, wanted);
        if (upkeep &&
            (wanted == RELEASE ? gate_close(EXIT_PATIENCE_SECONDS) : close_gate(wanted))) {
            keep_up(gpu, upkeep);
            gate_open();
        }
    }
}

void measure_read_all(void)
{
    keep_all_up(READ);
}

void measure_release_all(void)
{
    keep_all_up(RELEASE);
}

void measure_tend(void)
{
    keep_all_up(LEAVE);
}

bool measure_goes_on(void)
{
    const struct gpu *gpu = gpus;
    while (gpu && gpu->counters.stopped)
        gpu = gpu->next;
    return gpu != NULL;
}
