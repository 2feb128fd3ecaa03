#include "collector/launches/node_by_node.h"

#include "collector/base/log.h"
#include "collector/base/thread.h"
#include "collector/launches/eager.h"
#include "collector/launches/upkeep.h"

static _Thread_local CUgraphExec on_test;

struct cell *graph_call_cell(const struct graph_call *call, struct node *node)
{
    return executables_cell_now(call->context->gpu, node, call->position, call->correlation);
}

struct launch graph_call_launch(const struct graph_call *call, const struct node *node)
{
    struct launch launch = *node->operation.launch;
    launch.config.hStream = call->queue.stream;
    return launch;
}

void node_by_node_enter_own(CUgraphExec *handle)
{
    if (!*handle)
        *handle = on_test;
}

/* Nothing promises that the driver heeds a change to a call's parameters. A launch of no graph at
 * all succeeds only if it does. */
bool node_by_node_can_replace(struct context *context, CUstream stream)
{
    static atomic_bool has_failed;
    CUgraph empty;
    if (context->empty_graph || has_failed)
        return !has_failed;
    if (driver.cuGraphCreate(&empty, 0) == CUDA_SUCCESS) {
        if (driver.cuGraphInstantiateWithFlags(&on_test, empty, 0) == CUDA_SUCCESS &&
            driver.cuGraphLaunch(NULL, stream) == CUDA_SUCCESS)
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

static bool run_node(struct node *node, void *argument)
{
    const struct graph_call *call = argument;
    if (node->disabled || !node->operation.launch)
        return node->disabled || operation_submit(&node->operation, call->queue.stream);
    struct flight flight = {call->context->gpu, graph_call_launch(call, node),
                            node->operation.kernel, .correlation = call->correlation,
                            .is_node = true};
    {
        LOCKED;
        flight.cell = graph_call_cell(call, node);
    }
    struct launch launch = flight.launch;
    launch.handle = flight_begin(&flight);
    bool launched = launch_submit(&launch);
    flight_end(&flight, launched);
    return launched;
}

/* The GPU is idle before and after, so this keeps its place among the graph's other launches. */
bool node_by_node_run(struct graph_call *call, struct group *wanted, CUgraphExec *handle)
{
    struct graph *graph = call->executable->graph;
    if (!graph_each(graph, can_launch, NULL))
        return false;
    enum reason obstacle = measure_stop_gpu(call->context->gpu, kernel_of(wanted));
    if (obstacle) {
        LOCKED;
        demand_refuse(wanted, obstacle);
        return false;
    }
    if (!call->context->empty_graph)
        upkeep_read_all();
    bool possible = node_by_node_can_replace(call->context, call->queue.stream);
    if (possible) {
        bool ran = graph_each(graph, run_node, call);
        driver.cuCtxSynchronize();
        if (!ran)
            log_message("a node of a graph failed while roof ran the graph node by node, so the "
                        "graph's launch fails");
        *handle = ran ? call->context->empty_graph : NULL;
    }
    gate_open();
    return possible;
}
