#include "collector/launches/graph_launch.h"

#include "collector/base/log.h"
#include "collector/base/thread.h"
#include "collector/launches/eager.h"
#include "collector/launches/executables.h"
#include "collector/launches/losses.h"
#include "collector/launches/period.h"
#include "collector/launches/sampling.h"
#include "collector/launches/timing.h"
#include "collector/launches/unseen.h"
#include "collector/launches/upkeep.h"
#include "collector/profile/grouping.h"
#include "collector/profile/profile.h"
#include "collector/program/captures.h"
#include "collector/program/waiting.h"

static _Thread_local struct call {
    struct context *context; /* NULL if the launch is not followed */
    struct queue queue;
    struct position position;
    uint32_t correlation;
    struct executable *executable;

    /* What the graph's nodes show. */
    bool has_kernels, has_bodies, may_wait, is_known;
    const struct kernel *launcher;
    struct group *wanted;

    struct bracket *bracket;
    bool owes_records;
} call;

static _Thread_local CUgraphExec on_test;

static bool never_waits(CUgraphNodeType type)
{
    return type == CU_GRAPH_NODE_TYPE_MEMCPY || type == CU_GRAPH_NODE_TYPE_MEMSET ||
           type == CU_GRAPH_NODE_TYPE_EMPTY || type == CU_GRAPH_NODE_TYPE_EVENT_RECORD ||
           type == CU_GRAPH_NODE_TYPE_WAIT_EVENT || type == CU_GRAPH_NODE_TYPE_MEM_ALLOC ||
           type == CU_GRAPH_NODE_TYPE_MEM_FREE;
}

static bool inspect(struct node *node, void *unused)
{
    (void)unused;
    const struct operation *operation = &node->operation;
    if (node->disabled)
        return true;
    call.has_kernels |= operation->type == CU_GRAPH_NODE_TYPE_KERNEL;
    call.has_bodies |= (int)operation->type == NODE_TYPE_CONDITIONAL;
    call.may_wait |=
        operation->kernel ? kernel_may_wait(operation->kernel) : !never_waits(operation->type);
    call.is_known &= operation->known;
    if (operation->kernel && operation->kernel->code.launches)
        call.launcher = operation->kernel;
    return true;
}

/* Under the lock. NULL for a node that gets no row. */
static struct cell *cell_of(struct node *node)
{
    struct gpu *gpu = call.context->gpu;
    const struct kernel *kernel = node->operation.kernel;
    struct group *group = node->operation.type == CU_GRAPH_NODE_TYPE_KERNEL && !node->disabled
                              ? executables_group_now(gpu, node, call.correlation)
                              : NULL;
    return group && kernel->selected
               ? grouping_cell(&gpu->profile, group, call.position.range, ranges_overflow())
               : NULL;
}

static struct launch launch_of(const struct node *node)
{
    struct launch launch = *node->operation.launch;
    launch.config.hStream = call.queue.stream;
    return launch;
}

static bool ask_policy(struct node *node, void *unused)
{
    (void)unused;
    struct cell *cell = cell_of(node);
    if (!cell)
        return true;
    struct gpu *gpu = call.context->gpu;
    profile_note_return(&gpu->profile, cell->group);
    if (call.may_wait && !demand_reason(cell->group) && any_gpu_may_count())
        demand_refuse(cell->group, REASON_WAITS);
    if (call.is_known && !call.may_wait && !call.launcher && demand_is_open(cell->group)) {
        struct launch launch = launch_of(node);
        struct measurement measurement = {&gpu->counters, &launch, .cell = cell};
        call.wanted = measure_is_wanted(gpu, &measurement) ? cell->group : call.wanted;
    }
    return true;
}

static void look_at_nodes(CUgraphExec handle, bool collected)
{
    LOCKED;
    waiting_note_submission(call.queue);
    call.executable = executables_find(handle);
    call.is_known = call.executable && !call.executable->is_stale;
    call.may_wait = !call.is_known;
    if (call.executable)
        graph_each(call.executable->graph, inspect, NULL);
    if (!collected) {
        sampling_rest();
        return;
    }
    gpu_note_launch(call.context->gpu);
    if (call.executable && call.position.selected)
        graph_each(call.executable->graph, ask_policy, NULL);
}

void graph_launch_enter_own(CUgraphExec *handle)
{
    if (!*handle)
        *handle = on_test;
}

/* Nothing promises that the driver heeds a change to a call's parameters. A launch of no graph at
 * all succeeds only if it does. */
static bool can_replace_graph(struct context *context)
{
    static atomic_bool has_failed;
    CUgraph empty;
    if (context->empty_graph || has_failed)
        return !has_failed;
    if (driver.cuGraphCreate(&empty, 0) == CUDA_SUCCESS) {
        if (driver.cuGraphInstantiateWithFlags(&on_test, empty, 0) == CUDA_SUCCESS &&
            driver.cuGraphLaunch(NULL, call.queue.stream) == CUDA_SUCCESS)
            context->empty_graph = on_test;
        driver.cuGraphDestroy(empty);
    }
    has_failed = !context->empty_graph;
    if (has_failed)
        log_once(
            "this driver does not let roof run a graph node by node, so graphs are only timed");
    return !has_failed;
}

/* A program may lower a kernel's limit after it has made the node. */
static bool can_launch(struct node *node, void *unused)
{
    (void)unused;
    const struct launch *launch = node->operation.launch;
    int most = 0;
    if (launch && launch->config.sharedMemBytes)
        driver.cuFuncGetAttribute(&most, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                  launch->handle);
    return !launch || launch->config.sharedMemBytes <= (unsigned)most;
}

static bool run_node(struct node *node, void *unused)
{
    (void)unused;
    if (node->disabled || !node->operation.launch)
        return node->disabled || operation_submit(&node->operation, call.queue.stream);
    struct flight flight = {call.context->gpu, launch_of(node), node->operation.kernel,
                            .correlation = call.correlation, .is_node = true};
    {
        LOCKED;
        flight.cell = cell_of(node);
    }
    struct launch launch = flight.launch;
    launch.handle = flight_begin(&flight);
    bool launched = launch_submit(&launch);
    flight_end(&flight, launched);
    return launched;
}

/* The GPU is idle before and after, so this keeps its place among the graph's other launches. */
static bool run_node_by_node(CUgraphExec *handle)
{
    struct graph *graph = call.executable->graph;
    if (!graph_each(graph, can_launch, NULL))
        return false;
    enum reason obstacle = measure_stop_gpu(call.context->gpu, kernel_of(call.wanted));
    if (obstacle) {
        LOCKED;
        demand_refuse(call.wanted, obstacle);
        return false;
    }
    if (!call.context->empty_graph)
        upkeep_read_all();
    bool possible = can_replace_graph(call.context);
    if (possible) {
        bool ran = graph_each(graph, run_node, NULL);
        driver.cuCtxSynchronize();
        if (!ran)
            log_message("a node of a graph failed while roof ran the graph node by node, so the "
                        "graph's launch fails");
        *handle = ran ? call.context->empty_graph : NULL;
    }
    gate_open();
    return possible;
}

static void expect_records(void)
{
    LOCKED;
    struct gpu *gpu = call.context->gpu;
    bool selected = call.position.selected;
    sampling_time_everything();
    if (selected && (call.has_bodies || call.launcher))
        call.bracket = unseen_begin(gpu, call.queue, call.launcher, call.position.range);
    call.owes_records = selected && call.has_kernels;
    struct expectation expectation = {.several = true,
                                      .selected = selected,
                                      .range = call.position.range,
                                      .serial = call.executable ? call.executable->serial : 0,
                                      .has_bodies = call.has_bodies || call.launcher,
                                      .only_bodies = !call.launcher,
                                      .unseen = unseen_cell(call.bracket)};
    timing_expect(call.correlation, expectation);
    if (expectation.has_bodies && !call.has_kernels)
        timing_expect_bodies(expectation);
}

void graph_launch_enter(CUgraphExec *handle, struct queue queue, uint32_t correlation)
{
    if (captures_include(queue))
        return;
    call = (struct call){context_find(queue.context), queue, ranges_position(),
                         .correlation = correlation};
    if (!call.context)
        return;
    bool collected = period_includes_now();
    look_at_nodes(handle ? *handle : NULL, collected);
    bool replaced = handle && call.wanted && run_node_by_node(handle);
    /* No graph is launched while a pass is open, not even an empty one. */
    upkeep_read_all();
    if (collected && !replaced)
        expect_records();
}

void graph_launch_exit(bool launched)
{
    if (launched && call.owes_records)
        losses_note_graph_launch();
    if (call.context && (call.bracket || call.may_wait)) {
        LOCKED;
        unseen_end(call.bracket, launched);
        if (launched && call.may_wait && any_gpu_may_count())
            waiting_watch(call.queue, NULL);
    }
    call = (struct call){0};
}
