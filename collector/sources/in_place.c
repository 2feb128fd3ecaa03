/* The sources that take one pass on a launch. */
#include <math.h>

#include "collector/sources/costs.h"
#include "collector/sources/source.h"
#include "collector/thresholds.h"

/* Opening costs about 1 ms for each launch of capacity, and each further window about 30 ms. */
enum {
    SMALL_WINDOW = 16,
    LARGE_WINDOW = 128,
};

static void offer_passes(const struct measurement *measurement, struct situation *situation,
                         const struct source *source)
{
    const struct counters *counters = measurement->counters;
    const struct window *window = &counters->window;
    const struct group *group = measurement->cell->group;
    for (enum role role = 0; role <= ROLE_ARITHMETIC; role++) {
        bool by_twin =
            measurement->may_have_twin && (role == ROLE_TENSOR || role == ROLE_ARITHMETIC);
        int pass = by_twin ? -1 : readings_next_pass(&window->readings, group, role);
        bool of_cause = CAUSE_ROLES & role_bit(role);
        if (pass < 0 || (of_cause && !(situation->need.gain[role] > 0)) ||
            counters->plan->passes[pass].set.patches_code != source->spoils_record)
            continue;
        struct offer offer = {source, role_bit(role), pass,
                              .cost = {counters_setup_seconds(counters, pass), LAUNCH_SECONDS,
                                       window->context ? 0 : SESSION_BYTES, 0},
                              .stops = true};
        if (source->spoils_record)
            offer.cost.seconds += PATCHED_SLOWDOWN * measurement->expected_ns / 1e9;
        if (of_cause && measurement->has_run) {
            offer.repeats = true;
            offer.cost.seconds +=
                cost_of_restoring(measurement, 0).seconds + measurement->expected_ns / 1e9;
        }
        if (isnan(offer.cost.seconds) ||
            (window->bound && window->bound != group && pass == counters->pass))
            offer.obstacle = REASON_NOT_YET;
        situation->offers[situation->offer_count++] = offer;
    }
}

static void offer_hardware(const struct measurement *measurement, struct situation *situation)
{
    offer_passes(measurement, situation, &hardware_source);
}

static void offer_patched(const struct measurement *measurement, struct situation *situation)
{
    offer_passes(measurement, situation, &patched_source);
}

static bool begin(struct measurement *measurement)
{
    struct counters *counters = measurement->counters;
    const struct recipe *recipe = &counters->plan->passes[measurement->offer.setting];
    bool is_small = counters->profile->group_count <= MANY_GROUPS &&
                    !kernel_of(measurement->cell->group)->from_library;
    size_t capacity = is_small ? SMALL_WINDOW : LARGE_WINDOW;
    return counters_begin(counters, measurement->launch->context, recipe, WINDOW_IN_PLACE,
                          recipe->set.hardware_passes > 1 ? 1 : capacity);
}

/* Beginning a pass fills L2 with dirty lines, and the next few kernels pay for their writing. */
static bool is_cold(const struct measurement *measurement)
{
    const struct counters *counters = measurement->counters;
    const struct window *window = &counters->window;
    size_t settling = 1 + window->capacity / 32;
    return measurement->cell->group->launches == 1 ||
           (window->count < settling && counters->profile->now - counters->opened_at < settling);
}

static struct sample *end(struct measurement *measurement, bool launched)
{
    unsigned roles = measurement->instead ? role_bit(ROLE_TRAFFIC) : measurement->offer.roles;
    bool cold = roles & role_bit(ROLE_TRAFFIC) && (measurement->instead || is_cold(measurement));
    return counters_end(measurement->counters, launched ? measurement->cell : NULL, roles,
                        cold ? QUALITY_COLD : QUALITY_WARM);
}

const struct source hardware_source = {
    "a hardware pass", true, false, offer_hardware, NULL, begin, end};
const struct source patched_source = {"patched code", true, true, offer_patched, NULL, begin, end};
