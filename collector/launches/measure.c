#include "collector/launches/measure.h"

#include <math.h>

#include "collector/base/clock.h"
#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/base/thread.h"
#include "collector/launches/activity.h"
#include "collector/launches/timing.h"
#include "collector/launches/watchdog.h"
#include "collector/profile/profile.h"
#include "collector/program/autotuning.h"
#include "collector/program/captures.h"
#include "collector/program/waiting.h"
#include "collector/sources/checkpoint.h"
#include "collector/sources/twin_cache.h"
#include "collector/sources/twin_use.h"
#include "collector/thresholds.h"

#define MOST_ATTEMPTS 8

/* Durations may still be on their way, and asking for the free memory takes long. Both are taken to
 * be favourable at first. */
bool measure_is_wanted(struct gpu *gpu, struct measurement *measurement)
{
    const struct group *group = measurement->cell->group;
    /* A twin can't be loaded once this kernel waits, so this is the moment for those that must. */
    bool loads = kernel_may_wait(kernel_of(group)) && twin_cache_awaits_loading();
    if (!(loads || demand_is_open(group)) || !gpu_may_count(gpu) || captures_any())
        return false;
    double start = clock_seconds(), expected = group_expected_ns(group);
    measurement->expected_ns = isnan(expected) && group->launches > 1 ? 0 : expected;
    measurement->memory.free = INFINITY;
    struct decision decision = decide(gpu, measurement);
    if (decision.offer.source && decision.offer.source->uses_counters &&
        !counters_claim(&gpu->counters))
        decision = decide(gpu, measurement);
    measurement->offer = decision.offer;
    measurement->offer.stops |= loads || decision.action > ACTION_MEASURE;
    gpu->spent += clock_seconds() - start;
    return decision.action || loads;
}

static enum reason obstacle_to_stopping(struct gpu *gpu, bool gate_is_closed)
{
    LOCKED;
    double start = clock_seconds();
    enum reason reason = !gate_is_closed || captures_any() ? REASON_BUSY
                         : !waiting_clear_soon()           ? REASON_WAITS
                                                           : REASON_NONE;
    gpu->spent += clock_seconds() - start;
    return reason;
}

static bool wait_for_gpu(const struct kernel *kernel)
{
    watchdog_arm(kernel, 0);
    bool healthy = driver.cuCtxSynchronize() == CUDA_SUCCESS;
    watchdog_disarm();
    LOCKED;
    timing_catch_up();
    twin_cache_collect();
    return healthy;
}

enum reason measure_stop_gpu(struct gpu *gpu, const struct kernel *kernel)
{
    bool closed = gate_try_to_close(true);
    enum reason reason = obstacle_to_stopping(gpu, closed);
    if (!reason && !wait_for_gpu(kernel))
        reason = REASON_UNCOUNTABLE;
    if (closed && reason)
        gate_open();
    return reason;
}

static bool prepare(struct measurement *measurement, struct decision decision)
{
    const struct source *source = decision.offer.source;
    measurement->offer = decision.offer;
    return (!source->uses_counters || counters_claim(measurement->counters)) &&
           (!source->prepare || source->prepare(measurement));
}

static bool start(struct measurement *measurement, struct decision decision)
{
    const struct kernel *kernel = kernel_of(measurement->cell->group);
    const struct source *source = decision.offer.source;
    struct cost cost = decision.offer.cost;
    log_detail("%s for %.60s: about %.0f ms, to explain %.3g %% of GPU time", source->name,
               kernel->name, 1e3 * (cost.setup_seconds + cost.seconds),
               100 * fmin(decision.gain, 1));
    if (source->spoils_record)
        activity_trace_kernels(TRACING_OFF);
    if (!source->begin(measurement))
        return false;
    if (source->uses_counters)
        watchdog_arm(kernel, cost.seconds + fmax(measurement->expected_ns, 0) / 1e9);
    return true;
}

static void book(struct gpu *gpu, const struct measurement *measurement)
{
    double seconds = clock_seconds() - measurement->since;
    gpu->spent += seconds;
    if (measurement->offer.roles & CAUSE_ROLES)
        gpu->spent_on_causes += seconds;
    else if (measurement->offer.repeats)
        gpu->spent_on_replays += seconds;
}

static void load_awaited_twins(const struct measurement *measurement)
{
    if (twin_cache_awaits_loading() && twin_use_is_proven(measurement->counters))
        twin_cache_load(measurement->launch->context);
}

/* A read, a twin that can't be made, or a back end that fails changes what is best. */
static enum treatment choose_and_start(struct gpu *gpu, struct measurement *measurement)
{
    LOCKED;
    measurement->expected_ns = group_expected_ns(measurement->cell->group);
    if (!measurement->not_stopped)
        load_awaited_twins(measurement);
    else if (measurement->not_stopped == REASON_WAITS)
        twin_order_for_later(measurement);
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        struct decision decision = decide(gpu, measurement);
        struct offer offer = decision.offer;
        if (!decision.action || decision.action == ACTION_WAIT ||
            (decision.action == ACTION_READ && measurement->not_stopped))
            break;
        if (decision.action == ACTION_READ) {
            counters_read(&gpu->counters);
        } else if ((offer.cost.device_bytes || offer.repeats) && isinf(measurement->memory.free)) {
            measurement->memory = counters_memory();
        } else if (!prepare(measurement, decision)) {
            continue;
        } else if (offer.repeats && settings.options.mode == ROOF_MODE_AUTO) {
            if (checkpoint_save(measurement->launch->context, offer.source == &replay_source))
                return RUNS_ON_TRIAL;
        } else if (start(measurement, decision)) {
            return offer.source->spoils_record ? RUNS_UNRECORDED : RUNS_COUNTED;
        }
    }
    book(gpu, measurement);
    return RUNS_FREELY;
}

enum treatment measure_begin(struct gpu *gpu, struct measurement *measurement)
{
    measurement->not_stopped = measurement->offer.stops
                                   ? measure_stop_gpu(gpu, kernel_of(measurement->cell->group))
                                   : REASON_NOT_YET;
    measurement->since = clock_seconds();
    enum treatment treatment = choose_and_start(gpu, measurement);
    if (treatment == RUNS_FREELY && !measurement->not_stopped)
        gate_open();
    return treatment;
}

/* For the evidence of a cause. A replay needs the room for a copy of its own. */
static bool may_repeat_again(const struct gpu *gpu, const struct measurement *measurement,
                             const struct offer *offer)
{
    return kernel_of(measurement->cell->group)->is_users && offer->source != &replay_source &&
           offer->roles != CAUSE_ROLES && gpu->spent_on_causes < CAUSE_REPLAY_SECONDS;
}

/* Returns whether memory is as it was before the launch, which must then be made again. A source
 * that fails leaves this launch, which may be the only one, to the next. */
static bool start_again(struct gpu *gpu, struct measurement *measurement, bool is_first,
                        bool *counted)
{
    LOCKED;
    if (!is_first)
        counters_read(&gpu->counters);
    measurement->has_run = true;
    measurement->expected_ns = group_expected_ns(measurement->cell->group);
    struct decision decision = decide(gpu, measurement);
    if (!decision.offer.repeats || !(is_first || decision.offer.roles & CAUSE_ROLES) ||
        isnan(measurement->expected_ns) || !checkpoint_restore())
        return false;
    if (!may_repeat_again(gpu, measurement, &decision.offer))
        checkpoint_free();
    for (int attempt = 0; attempt < MOST_ATTEMPTS && decision.offer.repeats; attempt++) {
        if ((*counted = prepare(measurement, decision) && start(measurement, decision)))
            break;
        checkpoint_free();
        decision = decide(gpu, measurement);
    }
    return true;
}

static struct sample *finish(struct gpu *gpu, struct measurement *measurement, bool counted,
                             bool launched)
{
    LOCKED;
    const struct source *source = measurement->offer.source;
    struct sample *sample = counted ? source->end(measurement, launched) : NULL;
    if (counted && !launched && source->uses_counters)
        readings_note_failure(&gpu->counters.window.readings, measurement->cell->group);
    /* A replay gives no counts if records were off when its launch call began. */
    if (counted && source->spoils_record)
        activity_trace_kernels(TRACING_CONCURRENT);
    if (sample && measurement->has_run)
        sample_set_duration(sample, measurement->expected_ns);
    if (!measurement->not_stopped)
        watchdog_disarm();
    measurement->has_run = false;
    decide(gpu, measurement); /* so that the other groups see what this one still needs */
    book(gpu, measurement);
    autotuning_note_count();
    gpu_mark_now(gpu);
    return sample;
}

/* Returns whether the launch was undone and made again. */
static bool repeat(struct gpu *gpu, struct measurement *measurement, bool is_first, bool launched)
{
    const struct kernel *kernel = kernel_of(measurement->cell->group);
    double before = clock_seconds();
    bool counted = false, ended = launched && wait_for_gpu(kernel);
    measurement->since += clock_seconds() - before; /* That was the program's own time. */
    bool undone = ended && start_again(gpu, measurement, is_first, &counted);
    struct launch again = *measurement->launch;
    again.handle = measurement->instead ? measurement->instead : again.handle;
    launched = undone && launch_submit(&again);
    if (!launched)
        checkpoint_free();
    finish(gpu, measurement, counted, launched);
    if (undone && !launched && !launch_submit(measurement->launch))
        log_message("%s could not be launched again for its replay, so its results are missing",
                    kernel->name);
    return launched;
}

struct sample *measure_end(struct gpu *gpu, struct measurement *measurement,
                           enum treatment treatment, bool launched)
{
    if (treatment != RUNS_ON_TRIAL)
        return finish(gpu, measurement, true, launched);
    for (bool is_first = true; repeat(gpu, measurement, is_first, launched) && checkpoint_is_held();
         is_first = false) {
        measurement->instead = NULL;
        measurement->since = clock_seconds();
    }
    return NULL;
}
