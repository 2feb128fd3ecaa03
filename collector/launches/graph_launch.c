#include "collector/launches/graph_launch.h"

#include "collector/base/thread.h"
#include "collector/launches/losses.h"
#include "collector/launches/measure.h"
#include "collector/launches/node_by_node.h"
#include "collector/launches/period.h"
#include "collector/launches/sampling.h"
#include "collector/launches/timing.h"
#include "collector/launches/unseen.h"
#include "collector/launches/upkeep.h"
#include "collector/profile/profile.h"
#include "collector/program/captures.h"
#include "collector/program/waiting.h"

static _Thread_local struct {
    struct graph_call call; /* without a context if the launch is not followed */
    struct graph_facts facts;

    /* What the look at the nodes showed, if there was one. */
    bool has_looked;
    struct group *wanted;

    bool runs_whole; /* in the period that is collected */
    bool is_replaced, is_timed, stands_in;
    struct bracket *bracket;
} now;

static bool never_waits(CUgraphNodeType type)
{
    return type == CU_GRAPH_NODE_TYPE_MEMCPY || type == CU_GRAPH_NODE_TYPE_MEMSET ||
           type == CU_GRAPH_NODE_TYPE_EMPTY || type == CU_GRAPH_NODE_TYPE_EVENT_RECORD ||
           type == CU_GRAPH_NODE_TYPE_WAIT_EVENT || type == CU_GRAPH_NODE_TYPE_MEM_ALLOC ||
           type == CU_GRAPH_NODE_TYPE_MEM_FREE;
}

static bool inspect(struct node *node, void *argument)
{
    struct graph_facts *facts = argument;
    const struct operation *operation = &node->operation;
    if (node->disabled)
        return true;
    bool is_kernel = operation->type == CU_GRAPH_NODE_TYPE_KERNEL;
    facts->kernels += is_kernel;
    facts->has_copies |= operation->type == CU_GRAPH_NODE_TYPE_MEMCPY;
    facts->has_bodies |= (int)operation->type == NODE_TYPE_CONDITIONAL;
    facts->may_wait |=
        operation->kernel ? kernel_may_wait(operation->kernel) : !never_waits(operation->type);
    facts->is_known &= operation->known;
    facts->is_listed &= is_kernel ? operation->known : operation->type != CU_GRAPH_NODE_TYPE_GRAPH;
    if (operation->kernel && operation->kernel->code.launches)
        facts->launcher = operation->kernel;
    return true;
}

static struct graph_facts facts_of(const struct executable *executable)
{
    bool is_followed = executable && !executable->is_stale;
    struct graph_facts facts = {
        .may_wait = !is_followed, .is_known = is_followed, .is_listed = is_followed};
    if (executable)
        graph_each(executable->graph, inspect, &facts);
    facts.is_listed &= !facts.has_bodies && !facts.launcher;
    return facts;
}

static bool can_be_counted(void)
{
    return now.facts.is_known && !now.facts.may_wait && !now.facts.launcher;
}

static bool ask_policy(struct node *node, void *unused)
{
    (void)unused;
    struct cell *cell = graph_call_cell(&now.call, node);
    if (!cell)
        return true;
    struct gpu *gpu = now.call.context->gpu;
    profile_note_return(&gpu->profile, cell->group);
    now.call.executable->needs_timing |= sampling_needs(gpu, cell);
    if (now.facts.may_wait && !demand_reason(cell->group) && any_gpu_may_count())
        demand_refuse(cell->group, REASON_WAITS);
    if (can_be_counted() && demand_is_open(cell->group)) {
        struct launch launch = graph_call_launch(&now.call, node);
        struct measurement measurement = {&gpu->counters, &launch, .cell = cell};
        now.wanted = measure_is_wanted(gpu, &measurement) ? cell->group : now.wanted;
    }
    return true;
}

static void look_at_nodes(CUgraphExec handle, bool collected)
{
    LOCKED;
    struct executable *executable = now.call.executable = executables_find(handle);
    if (collected)
        context_note_launch(now.call.context);
    else
        sampling_rest();
    waiting_note_submission(now.call.queue);
    now.has_looked = !executable || !executable->is_settled ||
                     !positions_equal(executable->launched_at, now.call.position);
    now.facts = now.has_looked ? facts_of(executable) : executable->facts;
    if (executable && now.has_looked && collected) {
        executable->is_settled = false;
        executable->facts = now.facts;
        graph_each(executable->graph, ask_policy, NULL);
    }
}

static void expect_records(void)
{
    const struct graph_call *call = &now.call;
    const struct graph_facts *facts = &now.facts;
    bool has_unseen = facts->has_bodies || facts->launcher;
    if (call->position.selected && has_unseen)
        now.bracket =
            unseen_begin(call->context->gpu, call->queue, facts->launcher, call->position.range);
    struct expectation expectation = {.several = true,
                                      .is_listed = facts->is_listed,
                                      .position = call->position,
                                      .serial = call->executable ? call->executable->serial : 0,
                                      .has_bodies = has_unseen,
                                      .only_bodies = !facts->launcher,
                                      .unseen = unseen_cell(now.bracket)};
    timing_expect(call->correlation, expectation);
    if (has_unseen && !facts->kernels)
        timing_expect_bodies(expectation);
}

/* A graph that can have no stand-in gets the records itself. */
static bool wants_stand_in(void)
{
    struct executable *executable = now.call.executable;
    struct context *context = now.call.context;
    enum stand_in_state state = STAND_IN_LATER;
    if (sampling_times_every_graph() || !can_be_counted() || !any_gpu_may_count())
        state = STAND_IN_NEVER;
    else if (sampling_wants_graph(context->gpu, now.facts.kernels, executable->needs_timing))
        state = stand_in_prepare(executable, context, now.call.queue.stream);
    if (state == STAND_IN_NEVER)
        sampling_time_everything();
    return state == STAND_IN_READY;
}

static void choose_instance(CUgraphExec *handle)
{
    LOCKED;
    bool wanted = now.runs_whole && wants_stand_in();
    bool has_records = sampling_hold(wanted);
    now.stands_in = wanted && has_records;
    now.is_timed = now.runs_whole && has_records;
    if (has_records && !wanted)
        sampling_time_everything();
    if (now.runs_whole && (now.facts.has_copies || !now.facts.is_listed))
        sampling_note_copy(true);
    if (now.is_timed)
        expect_records();
    struct executable *executable = now.call.executable;
    if (!executable || !handle)
        return;
    executable->stand_in.is_ruled_out |= sampling_times_every_graph();
    stand_in_before_launch(executable, now.call.queue, now.stands_in);
    if (now.stands_in)
        *handle = executable->stand_in.handle;
}

void graph_launch_enter(CUgraphExec *handle, struct queue queue, uint32_t correlation)
{
    if (captures_include(queue))
        return;
    now = (__typeof__(now)){.call = {context_find(queue.context), queue, ranges_position(),
                                     .correlation = correlation}};
    if (!now.call.context)
        return;
    bool collected = period_includes_now();
    look_at_nodes(handle ? *handle : NULL, collected);
    now.is_replaced = handle && now.wanted && node_by_node_run(&now.call, now.wanted, handle);
    /* No graph is launched while a pass is open, not even an empty one. */
    upkeep_read_all();
    if (now.is_replaced)
        return;
    now.runs_whole = collected;
    if (now.call.executable)
        pthread_mutex_lock(&now.call.executable->stand_in.launching);
    choose_instance(handle);
}

static bool add_launch(struct node *node, void *unused)
{
    (void)unused;
    struct cell *cell = graph_call_cell(&now.call, node);
    if (!cell)
        return true;
    struct gpu *gpu = now.call.context->gpu;
    if (!now.has_looked)
        profile_note_return(&gpu->profile, cell->group);
    profile_add_launch(&gpu->profile, cell, now.is_timed ? TIMING_ASKED : TIMING_SKIPPED, true);
    now.call.executable->needs_timing |= sampling_needs(gpu, cell);
    now.call.executable->is_settled &=
        !(can_be_counted() && gpu_may_count(gpu) && demand_is_open(cell->group));
    return true;
}

/* This goes through all nodes, but the GPU is at work on them by now. */
static void add_launches(struct executable *executable)
{
    executable->facts = now.facts = facts_of(executable);
    executable->launched_at = now.call.position;
    executable->is_settled = true;
    executable->needs_timing = false;
    graph_each(executable->graph, add_launch, NULL);
}

static void conclude(bool launched)
{
    LOCKED;
    struct executable *executable = now.call.executable;
    sampling_let_go();
    if (executable && launched)
        stand_in_after_launch(executable, now.call.context, now.call.queue, now.stands_in);
    if (executable)
        pthread_mutex_unlock(&executable->stand_in.launching);
    if (executable && launched && now.runs_whole && now.facts.is_listed)
        add_launches(executable);
    if (launched && now.is_timed && now.facts.kernels)
        losses_note_graph_launch();
    unseen_end(now.bracket, launched);
    if (launched && now.facts.may_wait && any_gpu_may_count())
        waiting_watch(now.call.queue, NULL);
}

void graph_launch_exit(bool launched)
{
    if (now.call.context && !now.is_replaced)
        conclude(launched);
    now.call.context = NULL;
}
