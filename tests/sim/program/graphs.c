/* Statements about graphs. There is one graph being made, and one executable. */
#include <string.h>

#include "tests/sim/program/script.h"

static CUgraph graph;
static CUgraphNode last_node;
static CUgraphExec executable;

static void capture(const struct statement *statement)
{
    CUstream stream = gpu_stream(statement);
    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    script_run(statement->body);
    CHECK(cuStreamEndCapture(stream, &graph));
}

static void new_graph(const struct statement *statement)
{
    (void)statement;
    CHECK(cuGraphCreate(&graph, 0));
    last_node = NULL;
}

static void node(const struct statement *statement)
{
    struct described_launch launch;
    launch_describe(statement, &launch);
    CUgraphNode before =
        strcmp(script_option(statement, "after", ""), "none") == 0 ? NULL : last_node;
    CHECK(cuGraphAddKernelNode(&last_node, graph, &before, before != NULL, &launch.node));
}

static void nest(const struct statement *statement)
{
    CUgraph child = graph;
    new_graph(statement);
    CHECK(cuGraphAddChildGraphNode(&last_node, graph, NULL, 0, child));
}

static void instantiate(const struct statement *statement)
{
    (void)statement;
    if (executable)
        CHECK(cuGraphExecDestroy(executable));
    CHECK(cuGraphInstantiateWithFlags(&executable, graph, 0));
}

static void destroy_graph(const struct statement *statement)
{
    (void)statement;
    CHECK(cuGraphDestroy(graph));
}

static void update(const struct statement *statement)
{
    (void)statement;
    CUgraphExecUpdateResultInfo result;
    CHECK(cuGraphExecUpdate(executable, graph, &result));
}

static void update_node(const struct statement *statement)
{
    struct described_launch launch;
    launch_describe(statement, &launch);
    CHECK(cuGraphExecKernelNodeSetParams(executable, last_node, &launch.node));
}

static void disable_node(const struct statement *statement)
{
    (void)statement;
    CHECK(cuGraphNodeSetEnabled(executable, last_node, 0));
}

static void launch_graph(const struct statement *statement)
{
    bool per_thread = strstr(script_option(statement, "call", ""), "_ptsz");
    CHECK((per_thread ? cuGraphLaunch_ptsz : cuGraphLaunch)(executable, gpu_stream(statement)));
}

const struct verb graph_verbs[] = {
    {"capture", capture, true},
    {"new-graph", new_graph, false},
    {"node", node, false},
    {"nest", nest, false},
    {"instantiate", instantiate, false},
    {"destroy-graph", destroy_graph, false},
    {"update", update, false},
    {"update-node", update_node, false},
    {"disable-node", disable_node, false},
    {"launch-graph", launch_graph, false},
    {0},
};
