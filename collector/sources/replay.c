/* The source that takes all passes on one launch. */
#include <math.h>

#include "collector/base/settings.h"
#include "collector/code/traits.h"
#include "collector/program/reach.h"
#include "collector/sources/costs.h"
#include "collector/sources/source.h"
#include "collector/thresholds.h"

static const struct recipe *recipe_of(const struct measurement *measurement)
{
    const struct counters *counters = measurement->counters;
    const struct group *group = measurement->cell->group;
    bool tensor = kernel_of(group)->code.traits & TRAIT_TENSOR ||
                  readings_next_pass(&counters->window.readings, group, ROLE_TENSOR) >= 0;
    if (settings.options.mode == ROOF_MODE_REPLAY && kernel_of(group)->is_users)
        return tensor ? &counters->plan->with_causes : &counters->plan->with_causes_without_tensor;
    return tensor ? &counters->plan->everything : &counters->plan->without_tensor;
}

struct cost cost_of_restoring(const struct measurement *measurement, double times)
{
    double bytes = measurement->memory.used + reach_managed_bytes();
    return (struct cost){.seconds =
                             CHECKPOINT_SECONDS + (1 + times) * bytes * COPY_SECONDS_PER_BYTE,
                         .spilling_bytes = bytes};
}

enum reason obstacle_to_repeating(const struct measurement *measurement)
{
    const struct kernel *kernel = kernel_of(measurement->cell->group);
    if (!reach_is_restored_by_replay(measurement->counters->device, measurement->launch, kernel))
        return REASON_HOST_MEMORY;
    return kernel->code.traits & TRAIT_CALLS_OUT || !kernel->code.versions ? REASON_SIDE_EFFECTS
                                                                           : REASON_NONE;
}

static void offer(const struct measurement *measurement, struct situation *situation)
{
    const struct counters *counters = measurement->counters;
    const struct plan *plan = counters->plan;
    unsigned roles = situation->need.missing & plan_roles(plan, plan->everything.passes);
    bool is_only_way = roles & plan_roles(plan, plan->replay_only);
    if (!roles || (measurement->may_have_twin && !is_only_way) ||
        (situation->mode != ROOF_MODE_AUTO && situation->mode != ROOF_MODE_REPLAY))
        return;
    double runs = recipe_of(measurement)->set.hardware_passes;
    /* In `auto` mode the launch runs first, and the offer is made again with its true duration. */
    double own_seconds = fmax(measurement->expected_ns, 0) / 1e9;
    struct cost cost = cost_of_restoring(measurement, runs + 1);
    cost.setup_seconds = counters_setup_seconds(counters, -1);
    cost.seconds += REPLAY_SECONDS + (runs + PATCHED_SLOWDOWN) * own_seconds;
    cost.device_bytes = counters->window.context ? 0 : SESSION_BYTES;
    situation->offers[situation->offer_count++] =
        (struct offer){&replay_source,
                       roles,
                       -1,
                       cost,
                       .repeats = true,
                       .stops = true,
                       .is_only_way = is_only_way,
                       .obstacle = obstacle_to_repeating(measurement)};
}

static bool begin(struct measurement *measurement)
{
    return counters_begin(measurement->counters, measurement->launch->context,
                          recipe_of(measurement), WINDOW_REPLAY, 1);
}

/* CUPTI keeps its copy until the session ends, and the program may need that memory. */
static struct sample *end(struct measurement *measurement, bool launched)
{
    struct counters *counters = measurement->counters;
    struct sample *sample =
        counters_end(counters, launched ? measurement->cell : NULL,
                     plan_roles(counters->plan, recipe_of(measurement)->passes), QUALITY_REPLAYED);
    counters->kept_bytes += measurement->memory.free - counters_memory().free;
    if (counters->kept_bytes > LARGEST_KEPT_COPY_BYTES ||
        measurement->offer.cost.spilling_bytes > measurement->memory.free)
        counters_release(counters);
    return sample;
}

const struct source replay_source = {"a replay", true, true, offer, NULL, begin, end};
