#include "collector/launches/counted_graph.h"

#include "collector/base/clock.h"
#include "collector/code/traits.h"
#include "collector/launches/activity.h"
#include "collector/launches/timing.h"
#include "collector/profile/matching.h"
#include "collector/program/calls.h"
#include "collector/program/waiting.h"
#include "collector/program/watchdog.h"

#define SECONDS_PER_NODE 0.04
#define USUAL_SHARED_BYTES 49152

bool counted_graph_may_wait(const struct graph *graph)
{
    bool may_wait = graph->has_opaque_nodes;
    for (size_t i = 0; i < graph->node_count && !may_wait; i++) {
        const struct group *group = graphs_latest_group(&graph->nodes[i]);
        may_wait = !group || group->function->waiting != WAITS_NEVER;
    }
    return may_wait;
}

/*
 * A counted graph with one of cuBLAS's Hopper kernels ends in an illegal instruction, which kills
 * the context. Whatever sets those apart from kernels that count well rules a graph out.
 */
static bool is_safe_to_count(const struct graph *graph)
{
    bool safe = !counted_graph_may_wait(graph);
    for (size_t i = 0; i < graph->node_count && safe; i++) {
        const struct group *group = graphs_latest_group(&graph->nodes[i]);
        unsigned traits = group->function->code.traits;
        safe = !(traits & (TRAIT_TENSOR_MAP | TRAIT_CALLS_OUT)) &&
               !(traits & TRAIT_TENSOR && group->function->from_library) &&
               group->geometry.shared_bytes <= USUAL_SHARED_BYTES;
    }
    return safe;
}

/* Passes that run a kernel once and unchanged. */
static uint64_t plain_passes(const struct plan *plan)
{
    uint64_t passes = 0;
    for (size_t pass = 0; pass < plan->pass_count; pass++)
        passes |= plan->passes[pass].set.hardware_passes == 1 ? pass_bit(pass) : 0;
    return passes & ~plan->patching;
}

static uint64_t passes_missing(const struct graph *graph, const struct plan *plan)
{
    uint64_t missing = 0;
    for (size_t i = 0; i < graph->node_count; i++) {
        const struct group *group = graphs_latest_group(&graph->nodes[i]);
        uint64_t lacks = tally_needed(plan, group) & ~tally_taken(plan, group) & ~missing;
        if (lacks && group->function->selected &&
            !matching_find(plan, group, ~plan->patching).group)
            missing |= lacks;
    }
    return missing & plain_passes(plan);
}

static bool enter(struct counting *counting, const struct graph *graph, CUcontext context,
                  uint64_t missing)
{
    struct window *window = &counting->window;
    counting->step_started_at = clock_seconds();
    failure_take();
    scheduler_counted(&counting->scheduler, -1);
    return counting_check(counting, window_close(window)) &&
           counting_check(counting, window_open(window, context,
                                                &counting->plan->passes[__builtin_ctzll(missing)],
                                                WINDOW_REPLAY, graph->node_count)) &&
           counting_check(counting, window_begin(window));
}

/* Returns whether the graph gave counts. */
static bool leave(struct counting *counting, bool ended)
{
    bool gave_counts = false;
    counting_check(counting, ended && window_close_trial(&counting->window, &gave_counts));
    counting_step_done(counting);
    return gave_counts;
}

static bool affordable(struct counting *counting, const struct graph *graph)
{
    bool enough = counting_budget_left(counting) > SECONDS_PER_NODE * (double)graph->node_count;
    counting->out_of_budget |= !enough;
    return enough;
}

bool counted_graph_prepare(struct graph *graph, CUcontext context)
{
    counting_prepare(graph->device);
    struct counting *counting = graph->device->counting;
    counting_pause(counting);
    if (!graph->node_count || graph->node_count > MAX_WINDOW || !is_safe_to_count(graph) ||
        !counting_ready(counting))
        return false;
    uint64_t missing = passes_missing(graph, counting->plan);
    return missing && affordable(counting, graph) && !captures_any() && waiting_clear() &&
           calls_drain() && counting_take_turn(counting) &&
           enter(counting, graph, context, missing);
}

void counted_graph_prepared(struct graph *graph)
{
    struct counting *counting = graph->device->counting;
    leave(counting, window_end(&counting->window));
    graph->countable = true;
}

static bool prepare_tallies(const struct graph *graph, const struct plan *plan)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        if (!tally_prepare(plan, graphs_latest_group(&graph->nodes[i])))
            return false;
    }
    return true;
}

enum graph_launch counted_graph_begin(struct graph *graph, struct queue queue)
{
    struct counting *counting = graph->device->counting;
    graph->launches++;
    if (!graph->countable || !counting_ready(counting))
        return GRAPH_LEFT_ALONE;
    uint64_t missing = is_safe_to_count(graph) ? passes_missing(graph, counting->plan) : 0;
    graph->countable = missing && affordable(counting, graph);
    if (!graph->countable || captures_any() || !waiting_clear_soon(queue, true) || !calls_drain())
        return GRAPH_LEFT_ALONE;
    if (!graph->order_known)
        counting_pause(counting);
    else if (counting_take_turn(counting) && prepare_tallies(graph, counting->plan) &&
             enter(counting, graph, queue.context, missing))
        activity_suspend();
    else
        return GRAPH_LEFT_ALONE;
    watchdog_arm(graphs_latest_group(&graph->nodes[0])->function);
    return graph->order_known ? GRAPH_COUNTED : GRAPH_REHEARSED;
}

void counted_graph_rehearsed(struct graph *graph, uint32_t correlation, bool launched)
{
    struct node_run runs[MAX_WINDOW];
    if (launched)
        graph->countable =
            graph_order_learn(graph, runs, timing_runs_of(correlation, runs, graph->node_count));
    watchdog_disarm();
}

void counted_graph_end(struct graph *graph, struct range *range, bool launched)
{
    struct counting *counting = graph->device->counting;
    bool ended = window_end(&counting->window);
    struct group *groups[MAX_WINDOW] = {0};
    graph_order_groups(graph, groups);
    for (size_t i = 0; launched && i < graph->node_count; i++) {
        timing_add_node(graph->device, groups[i], range);
        window_expect(&counting->window, groups[i],
                      graph->launches > 1 ? QUALITY_WARM : QUALITY_FIRST_LAUNCH);
    }
    graph->countable = leave(counting, ended);
    activity_resume();
    watchdog_disarm();
}
