#include "collector/sources/counted_launch.h"

#include "collector/base/clock.h"
#include "collector/base/settings.h"
#include "collector/code/traits.h"
#include "collector/program/calls.h"
#include "collector/program/reach.h"
#include "collector/program/waiting.h"
#include "collector/program/watchdog.h"

/* Opening costs about 1 ms for each launch of capacity, and each further window about 30 ms. */
enum {
    FEW_GROUPS = 8,
    SMALL_WINDOW = 16,
    LARGE_WINDOW = 128,
    LAUNCHES_TO_SETTLE = 6,
};

#define QUIET_LAUNCHES_PER_GROUP 8

static bool is_small(const struct counting *counting)
{
    return counting->device->grouping.group_count <= FEW_GROUPS;
}

/* Until a kernel that polls is seen to end alone, it is counted only where nothing could answer it.
 */
static bool may_wait(const struct counting *counting, const struct launch *launch,
                     struct function *function)
{
    if (function->waiting == WAITS_UNPROVEN)
        waiting_clear();
    if (function->waiting == WAITS_UNPROVEN)
        return waiting_can_be_overtaken(launch->queue);
    reach_judge_waiting(counting->device, launch, function);
    return function->waiting == WAITS_ON_OTHERS;
}

static bool may_replay(const struct counting *counting, const struct launch *launch,
                       struct group *group)
{
    enum obstacle obstacle = reach_replay_obstacle(counting->device, launch, group->function);
    if (!obstacle && settings.options.mode == ROOF_MODE_AUTO &&
        counting->spent_on_replays >= settings.options.replay_budget)
        obstacle = OBSTACLE_BUDGET;
    if (obstacle)
        group->obstacle = obstacle;
    return !obstacle;
}

static const struct recipe *replay_recipe(const struct plan *plan, const struct group *group)
{
    bool tensor = group->function->code.traits & TRAIT_TENSOR ||
                  tally_needed(plan, group) & plan->of_role[ROLE_TENSOR];
    return tensor ? &plan->everything : &plan->without_tensor;
}

/* An obstacle that lasts is not looked at again for a while, which keeps the steady path short. */
static bool put_off(struct group *group, enum obstacle obstacle, bool lasting)
{
    group->obstacle = obstacle;
    if (lasting)
        group->settled_until = group->launches + 1 + group->launches / 16;
    return false;
}

static bool way_is_clear(struct counting *counting, const struct launch *launch,
                         struct group *group)
{
    if (!waiting_clear_soon(launch->queue, group->obstacle == OBSTACLE_WAITS))
        return put_off(group, OBSTACLE_WAITS, false);
    if (!calls_drain() || !counting_take_turn(counting))
        return put_off(group, OBSTACLE_BUSY, false);
    if (group->obstacle == OBSTACLE_WAITS || group->obstacle == OBSTACLE_BUSY)
        group->obstacle = OBSTACLE_NONE;
    return tally_prepare(counting->plan, group);
}

static bool enter_window(struct counting *counting, CUcontext context, const struct recipe *recipe,
                         enum window_style style)
{
    struct window *window = &counting->window;
    size_t capacity = is_small(counting) ? SMALL_WINDOW : LARGE_WINDOW;
    if (style == WINDOW_REPLAY || recipe->set.hardware_passes > 1)
        capacity = 1;
    failure_take();
    if (!window_admits(window, context, recipe, style) &&
        !(counting_check(counting, window_close(window)) &&
          counting_check(counting, window_open(window, context, recipe, style, capacity))))
        return false;
    return counting_check(counting, window_begin(window));
}

static bool try_to_count(struct counting *counting, const struct launch *launch,
                         struct group *group)
{
    if (counting_budget_left(counting) <= 0) {
        counting->out_of_budget = true;
        return put_off(group, OBSTACLE_BUDGET, true);
    }
    if (may_wait(counting, launch, group->function))
        return put_off(group, OBSTACLE_WAITS, true);
    bool replay =
        scheduler_wants_replay(&counting->scheduler, group) && may_replay(counting, launch, group);
    int pass = replay ? -1 : scheduler_choose(&counting->scheduler, group);
    if (!replay && pass < 0)
        return false;
    const struct recipe *recipe =
        replay ? replay_recipe(counting->plan, group) : &counting->plan->passes[pass];
    const struct window *window = &counting->window;
    if ((window->bound && window->bound != group && window->recipe == recipe) ||
        !way_is_clear(counting, launch, group))
        return false;
    watchdog_arm(group->function);
    if (!enter_window(counting, launch->queue.context, recipe,
                      replay ? WINDOW_REPLAY : WINDOW_IN_PLACE)) {
        watchdog_disarm();
        return false;
    }
    scheduler_counted(&counting->scheduler, pass);
    return true;
}

/* Its counts may show that further passes are needed, and a short run should still get those. */
static void read_abandoned_window(struct counting *counting)
{
    const struct scheduler *scheduler = &counting->scheduler;
    if (scheduler->now - scheduler->last_counted ==
            QUIET_LAUNCHES_PER_GROUP * counting->device->grouping.group_count &&
        !counting->window.bound)
        counting_pause(counting);
}

enum counted counted_launch_begin(struct counting *counting, const struct launch *launch,
                                  struct group *group)
{
    if (!counting_ready(counting))
        return NOT_COUNTED;
    bool in_default_stream = launch->queue.stream == CU_STREAM_LEGACY;
    counting->uses_default_stream |= in_default_stream;
    counting->scheduler.on_side_stream = counting->uses_default_stream && !in_default_stream;
    scheduler_observe(&counting->scheduler, group);
    read_abandoned_window(counting);
    if (counting->stopped || !scheduler_interested(&counting->scheduler, group) || captures_any())
        return NOT_COUNTED;
    counting->step_started_at = clock_seconds();
    const struct plan *plan = counting->plan;
    bool counted = try_to_count(counting, launch, group);
    /* A back end that failed has left its successor this launch, which may be the only one. */
    if (!counted && counting->plan != plan)
        counted = try_to_count(counting, launch, group);
    if (!counted) {
        counting->spent += clock_seconds() - counting->step_started_at;
        return NOT_COUNTED;
    }
    const struct window *window = &counting->window;
    return window->recipe->set.patches_code || window->style == WINDOW_REPLAY ? COUNTED_SLOWLY
                                                                              : COUNTED_AT_SPEED;
}

/* Beginning a pass fills L2 with dirty lines, and the next kernels pay for their writing. */
static enum quality quality_of(struct counting *counting, const struct group *group)
{
    const struct window *window = &counting->window;
    if (window->style == WINDOW_REPLAY)
        return QUALITY_REPLAYED;
    if (window->count == 0)
        counting->settled_at =
            counting->scheduler.now + (is_small(counting) ? 1 : LAUNCHES_TO_SETTLE);
    bool unsettled = window->capacity > 1 &&
                     window->recipe->passes & counting->plan->of_role[ROLE_TRAFFIC] &&
                     counting->scheduler.now < counting->settled_at;
    return group->launches > 1 && !unsettled ? QUALITY_WARM : QUALITY_FIRST_LAUNCH;
}

void counted_launch_end(struct counting *counting, struct group *group, bool launched)
{
    struct window *window = &counting->window;
    bool replayed = window->style == WINDOW_REPLAY;
    bool succeeded = window_end(window);
    if (launched)
        window_expect(window, group, quality_of(counting, group));
    else
        window_note_failure(group);
    if (succeeded && (window_full(window) || !launched))
        succeeded = window_close(window);
    counting_check(counting, succeeded);
    watchdog_disarm();
    double seconds = counting_step_done(counting);
    counting->spent_on_replays += replayed ? seconds : 0;
}
