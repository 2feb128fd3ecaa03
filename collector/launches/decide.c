#include "collector/launches/decide.h"

#include "collector/base/host_memory.h"
#include "collector/base/settings.h"
#include "collector/launches/activity.h"
#include "collector/launches/period.h"
#include "collector/policy/inquiry.h"
#include "collector/profile/profile.h"
#include "collector/program/reach.h"
#include "collector/program/waiting.h"
#include "collector/sources/checkpoint.h"
#include "collector/sources/twin_use.h"
#include "collector/thresholds.h"

/* Of offers that are equally good, the first is taken. Traffic is best counted late. */
static const struct source *const sources[] = {
    &replay_source, &patched_source, &hardware_source, &counted_twin_source, &twin_source, NULL};

static enum reason obstacle_of(const struct measurement *measurement, const struct offer *offer,
                               bool waits)
{
    const struct counters *counters = measurement->counters;
    const struct group *group = measurement->cell->group;
    bool counted = offer->source->uses_counters;
    /* The counters would add in the kernels that it launches, and its time does not. */
    if (counted && (kernel_of(group)->code.launches ||
                    readings_have_failed(&counters->window.readings, group)))
        return REASON_UNCOUNTABLE;
    if (waits && (counted || offer->repeats))
        return REASON_WAITS;
    if (offer->stops && measurement->not_stopped)
        return measurement->not_stopped;
    if (counted && counters_are_taken(counters))
        return REASON_BUSY;
    return offer->source == &replay_source && !activity_allows_replay() ? REASON_NOT_YET
                                                                        : REASON_NONE;
}

static void gather_offers(struct measurement *measurement, struct situation *now)
{
    struct kernel *kernel = kernel_of(measurement->cell->group);
    reach_judge_waiting(measurement->counters->device, measurement->launch, kernel);
    bool waits = waiting_threatens(launch_queue(measurement->launch), kernel);
    measurement->runs_in_company = waits || measurement->not_stopped == REASON_WAITS ||
                                   counters_are_taken(measurement->counters);
    for (const struct source *const *source = sources; *source; source++) {
        if (measurement->has_counters || !(*source)->uses_counters)
            (*source)->offer(measurement, now);
    }
    for (struct offer *offer = now->offers; offer < now->offers + now->offer_count; offer++) {
        enum reason obstacle = obstacle_of(measurement, offer, waits);
        offer->obstacle = obstacle > offer->obstacle ? obstacle : offer->obstacle;
    }
}

static void describe(struct gpu *gpu, const struct measurement *measurement, struct situation *now)
{
    const struct roof_options *options = &settings.options;
    const struct counters *counters = &gpu->counters;
    demand_survey(&gpu->profile, &gpu->survey);
    for (size_t pass = 0; measurement->has_counters && pass < counters->plan->pass_count; pass++)
        gpu->survey.of_setting[pass].setup_seconds = counters_setup_seconds(counters, (int)pass);
    now->others = gpu->survey.of_setting;
    now->setting = counters->pass;
    now->likely_to_return = profile_loops(&gpu->profile);
    now->more_kernels_may_come = !measurement->may_have_twin && demand_may_grow(&gpu->profile);
    now->run_seconds = period_seconds();
    now->seconds_left =
        BUDGET_SECONDS + options->counting_budget / 100 * now->run_seconds - gpu->spent;
    now->replay_seconds_left =
        checkpoint_works() ? options->replay_budget - gpu->spent_on_replays : 0;
    now->cause_replay_seconds_left = CAUSE_REPLAY_SECONDS - gpu->spent_on_causes;
    now->free_device_bytes = measurement->memory.free;
    now->free_host_bytes = options->mode == ROOF_MODE_REPLAY ? host_memory_available() : 0;
}

static unsigned roles_to_review(const struct measurement *measurement)
{
    const struct plan *plan = measurement->counters->plan;
    unsigned roles = role_bit(ROLE_ARITHMETIC) | role_bit(ROLE_TENSOR);
    if (measurement->has_counters)
        roles |= plan_roles(plan, plan->everything.passes);
    return roles |
           (measurement->may_have_twin || !measurement->has_counters ? role_bit(ROLE_FOOTPRINT)
                                                                     : 0);
}

/* `replay` mode takes them with all others. A census tells only what an author can change. */
static unsigned cause_roles(const struct measurement *measurement)
{
    if (settings.options.mode == ROOF_MODE_REPLAY)
        return 0;
    if (measurement->has_counters)
        return counters_cause_roles(measurement->counters);
    return kernel_of(measurement->cell->group)->is_users ? CAUSE_ROLES : 0;
}

struct decision decide(struct gpu *gpu, struct measurement *measurement)
{
    struct group *group = measurement->cell->group;
    struct situation now = {.mode = settings.options.mode, .setting = -1};
    measurement->has_counters = counters_ready(&gpu->counters);
    measurement->may_have_twin = twin_may_serve(measurement);
    if (!measurement->has_counters && !(gpu->counters.stopped && gpu_may_count(gpu)))
        return (struct decision){0};
    struct band band = demand_present_band(&gpu->profile, group);
    now.need = demand_review(&gpu->profile, group, band, roles_to_review(measurement), now.mode);
    inquiry_review(&gpu->profile, group, band,
                   (struct inquiry){&gpu->device.ceilings, cause_roles(measurement),
                                    now.mode == ROOF_MODE_EVERY ? 0 : gpu->spent_on_causes,
                                    period_seconds()},
                   &now.need);
    bool any = now.need.unread || now.mode == ROOF_MODE_EVERY;
    for (enum role role = 0; role < ROLES; role++)
        any |= now.need.gain[role] > 0;
    if (any) {
        describe(gpu, measurement, &now);
        gather_offers(measurement, &now);
    }
    struct decision decision = policy_decide(&now);
    demand_record(&gpu->survey, group, &now, decision);
    gpu->out_of_budget |= decision.beyond_budget;
    return decision;
}

bool gpu_may_count(const struct gpu *gpu)
{
    return !gpu->counters.stopped || twin_use_is_wanted(&gpu->counters);
}

bool any_gpu_may_count(void)
{
    const struct gpu *gpu = gpus;
    while (gpu && !gpu_may_count(gpu))
        gpu = gpu->next;
    return gpu != NULL;
}
