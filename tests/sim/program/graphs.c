/* Statements about graphs. There is one graph being made, and one executable. */
#include <string.h>

#include "tests/sim/program/script.h"

static CUgraph graph;
static CUgraphNode last_node, child_node;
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
    if (script_option(statement, "updatable", NULL))
        sim_make_updatable(last_node);
}

static void nest(const struct statement *statement)
{
    CUgraph child = graph;
    new_graph(statement);
    CHECK(cuGraphAddChildGraphNode(&last_node, graph, NULL, 0, child));
    child_node = last_node;
}

static void loop(const struct statement *statement)
{
    CUgraph body = graph;
    new_graph(statement);
    CHECK(
        sim_add_while_node(&last_node, graph, body, (unsigned)script_number(statement->words[0])));
}

static CUdeviceptr word_address(enum word word)
{
    return gpu_memory("device") + word * sizeof(uint64_t);
}

/* It sets WORD_ELEMENTS. */
static CUDA_MEMSET_NODE_PARAMS fill_of(const struct statement *statement)
{
    return (CUDA_MEMSET_NODE_PARAMS){word_address(WORD_ELEMENTS),
                                     0,
                                     (unsigned)script_number(statement->words[0]),
                                     4,
                                     1,
                                     script_number(script_option(statement, "rows", "1"))};
}

static void fill_node(const struct statement *statement)
{
    CUDA_MEMSET_NODE_PARAMS fill = fill_of(statement);
    CUgraphNode before = last_node;
    CHECK(cuGraphAddMemsetNode(&last_node, graph, &before, before != NULL, &fill, gpu_context()));
}

static void update_fill(const struct statement *statement)
{
    CUDA_MEMSET_NODE_PARAMS fill = fill_of(statement);
    CHECK(cuGraphExecMemsetNodeSetParams(executable, last_node, &fill, gpu_context()));
}

/* It copies WORD_ELEMENTS to WORD_RUNS. */
static void copy_node(const struct statement *statement)
{
    (void)statement;
    CUDA_MEMCPY3D copy = {.srcDevice = word_address(WORD_ELEMENTS),
                          .dstDevice = word_address(WORD_RUNS),
                          .WidthInBytes = sizeof(uint64_t)};
    CUgraphNode before = last_node;
    CHECK(cuGraphAddMemcpyNode(&last_node, graph, &before, before != NULL, &copy, gpu_context()));
}

static void host_node(const struct statement *statement)
{
    (void)statement;
    CUgraphNode before = last_node;
    CHECK(cuGraphAddHostNode(&last_node, graph, &before, before != NULL,
                             &(CUDA_HOST_NODE_PARAMS){0}));
}

static void update_child(const struct statement *statement)
{
    (void)statement;
    CHECK(cuGraphExecChildGraphNodeSetParams(executable, child_node, graph));
}

static void instantiate(const struct statement *statement)
{
    (void)statement;
    if (executable)
        CHECK(cuGraphExecDestroy(executable));
    CHECK(cuGraphInstantiateWithFlags(&executable, graph, 0));
}

static void clone_graph(const struct statement *statement)
{
    (void)statement;
    CHECK(cuGraphClone(&graph, graph));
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
    {"while", loop, false},
    {"fill-node", fill_node, false},
    {"copy-node", copy_node, false},
    {"host-node", host_node, false},
    {"update-fill", update_fill, false},
    {"update-child", update_child, false},
    {"instantiate", instantiate, false},
    {"clone-graph", clone_graph, false},
    {"destroy-graph", destroy_graph, false},
    {"update", update, false},
    {"update-node", update_node, false},
    {"disable-node", disable_node, false},
    {"launch-graph", launch_graph, false},
    {0},
};
