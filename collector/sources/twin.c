/* The sources that launch a kernel's twin in its place. */
#include <math.h>

#include "collector/sources/costs.h"
#include "collector/sources/source.h"
#include "collector/sources/twin_cache.h"
#include "collector/sources/twin_use.h"
#include "collector/thresholds.h"

#define WORK (role_bit(ROLE_ARITHMETIC) | role_bit(ROLE_TENSOR))

static const double ratios[TWIN_KINDS] = {ARITHMETIC_TWIN_RATIO, FOOTPRINT_TWIN_RATIO,
                                          FOOTPRINT_TWIN_RATIO};

static struct twin_order order_of(const struct measurement *measurement, unsigned roles)
{
    return (struct twin_order){measurement->launch, measurement->cell,
                               roles & CAUSE_ROLES                ? TWIN_CENSUS
                               : roles & role_bit(ROLE_FOOTPRINT) ? TWIN_FOOTPRINT
                                                                  : TWIN_ARITHMETIC};
}

bool twin_may_serve(const struct measurement *measurement)
{
    return twin_use_is_wanted(measurement->counters) &&
           !kernel_of(measurement->cell->group)->is_left_alone &&
           twin_cache_state(order_of(measurement, WORK)) != TWIN_IMPOSSIBLE;
}

/* A launch that may be the only one can run as itself first, for its time, and then as a twin. */
static void add(const struct measurement *measurement, struct situation *situation,
                struct offer offer)
{
    struct twin_order order = order_of(measurement, offer.roles);
    enum twin_state state = measurement->may_have_twin ? twin_cache_state(order) : TWIN_IMPOSSIBLE;
    double own_seconds = fmax(measurement->expected_ns, 0) / 1e9;
    offer.cost.seconds += TWIN_LAUNCH_SECONDS + (ratios[order.kind] - 1) / 2 * own_seconds;
    /* A graph has to run node by node for it. */
    offer.cost.seconds += measurement->cell->group->in_graph && !offer.stops ? LAUNCH_SECONDS : 0;
    if (state == TWIN_NOT_LOADED) {
        offer.cost.seconds += TWIN_SECONDS;
        offer.cost.device_bytes += TWIN_BYTES;
        offer.stops = true;
    }
    if (state == TWIN_IMPOSSIBLE || measurement->busy_twins & 1U << order.kind)
        offer.obstacle = state == TWIN_IMPOSSIBLE ? REASON_NO_TWIN : REASON_BUSY;
    situation->offers[situation->offer_count++] = offer;

    bool is_needed = offer.roles & situation->need.missing & WORK;
    if (situation->mode != ROOF_MODE_AUTO ||
        !(measurement->has_run ? is_needed || order.kind == TWIN_CENSUS
                               : is_needed && measurement->cell->group->launches == 1))
        return;
    struct cost restoring = cost_of_restoring(measurement, 1);
    offer.cost.seconds += restoring.seconds + own_seconds;
    offer.cost.spilling_bytes = restoring.spilling_bytes;
    offer.repeats = offer.stops = true;
    offer.worth = measurement->has_run ? 0 : ERROR_OF_TWIN_TIME;
    offer.obstacle = offer.obstacle ? offer.obstacle : obstacle_to_repeating(measurement);
    situation->offers[situation->offer_count++] = offer;
}

/* The footprint is for a launch that counters can't serve. */
static void offer_alone(const struct measurement *measurement, struct situation *situation)
{
    if (!measurement->may_have_twin && measurement->has_counters)
        return;
    if (!measurement->has_counters ||
        (situation->need.missing & role_bit(ROLE_TRAFFIC) && measurement->runs_in_company))
        add(measurement, situation,
            (struct offer){&twin_source, WORK | role_bit(ROLE_FOOTPRINT), -1, .cost.seconds = 0});
    add(measurement, situation, (struct offer){&twin_source, WORK, -1, .cost.seconds = 0});
    if (!measurement->has_counters && situation->need.gain[ROLE_UNITS] > 0)
        add(measurement, situation,
            (struct offer){&twin_source, CAUSE_ROLES, -1, .cost.seconds = 0});
}

static void offer_counted(const struct measurement *measurement, struct situation *situation)
{
    unsigned all = WORK | role_bit(ROLE_TRAFFIC);
    if (!measurement->may_have_twin || (situation->need.missing & all) != all)
        return;
    for (size_t i = 0; i < situation->offer_count; i++) {
        struct offer offer = situation->offers[i];
        if (offer.source == &hardware_source && offer.roles == role_bit(ROLE_TRAFFIC) &&
            measurement->counters->plan->passes[offer.setting].set.hardware_passes == 1) {
            offer.source = &counted_twin_source;
            offer.roles = all;
            add(measurement, situation, offer);
        }
    }
}

static bool prepare(struct measurement *measurement)
{
    struct twin_order order = order_of(measurement, measurement->offer.roles);
    if (twin_cache_state(order) == TWIN_NOT_LOADED && twin_use_is_proven(measurement->counters)) {
        twin_cache_make(order);
        twin_cache_load(measurement->launch->context);
    }
    return twin_cache_state(order) == TWIN_LOADED;
}

static bool begin(struct measurement *measurement)
{
    struct twin_order order = order_of(measurement, measurement->offer.roles);
    measurement->instead = twin_cache_begin(order, &measurement->twin_sample);
    measurement->busy_twins |= measurement->instead ? 0 : 1U << order.kind;
    if (measurement->instead) {
        measurement->twin_sample->by_twin = true;
        measurement->twin_sample->slowdown = measurement->has_run ? 0 : ratios[order.kind];
    }
    return measurement->instead;
}

static struct sample *end(struct measurement *measurement, bool launched)
{
    twin_cache_end(measurement->twin_sample, launched);
    if (measurement->has_run)
        sample_set_duration(measurement->twin_sample, measurement->expected_ns);
    return NULL;
}

/* What comes before and after a twin in its stream stays outside the counters' range. */
static bool begin_counted(struct measurement *measurement)
{
    if (!begin(measurement))
        return false;
    if (hardware_source.begin(measurement))
        return true;
    twin_cache_end(measurement->twin_sample, false);
    measurement->instead = NULL;
    return false;
}

static struct sample *end_counted(struct measurement *measurement, bool launched)
{
    struct sample *sample = hardware_source.end(measurement, launched);
    end(measurement, launched);
    return sample;
}

void twin_order_for_later(const struct measurement *measurement)
{
    struct twin_order order = order_of(measurement, WORK);
    if (twin_may_serve(measurement) && twin_cache_state(order) == TWIN_NOT_LOADED)
        twin_cache_make(order);
}

const struct source twin_source = {"a twin", false, false, offer_alone, prepare, begin, end};
const struct source counted_twin_source = {"a twin under the traffic pass",
                                           true,
                                           false,
                                           offer_counted,
                                           prepare,
                                           begin_counted,
                                           end_counted};
