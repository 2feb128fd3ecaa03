/* The calls that capture, instantiate and change graphs. */
#include "collector/attach/graph_calls.h"

#include "collector/attach/driver_calls.h"
#include "collector/base/thread.h"
#include "collector/launches/executables.h"
#include "collector/launches/upkeep.h"
#include "collector/origins/origins.h"
#include "collector/program/captures.h"
#include "collector/program/rebuild.h"

/* CUgraphNodeParams, which came after CUDA 12.0. A copy's parameters follow a header. */
struct any_parameters {
    CUgraphNodeType type;
    int reserved[3];
    char of_type[];
};
#define COPY_HEADER_BYTES 16

/* How the parameters of every call that changes one node begin. */
struct node_change {
    CUgraphExec executable;
    CUgraphNode node;
    const void *parameters;
};

static _Thread_local struct graph *instantiated;

static int ordinal_of(const struct call_site *site)
{
    const struct context *context = context_find(site->queue.context);
    return context ? context->gpu->device.ordinal : 0;
}

static struct graph *copy_of(const struct call_site *site, CUgraph source)
{
    return graph_copy(ordinal_of(site), site->queue.context, source);
}

static void enter_instantiation(const struct call_site *site)
{
    instantiated =
        copy_of(site, ((const cuGraphInstantiateWithFlags_params *)site->parameters)->hGraph);
}

void graph_calls_note_clone(CUgraphNode original, CUgraphNode clone)
{
    if (!rebuild_note_clone(original, clone))
        graph_note_clone(instantiated, original, clone);
}

void graph_calls_note_creation(CUgraphNode node)
{
    if (!instantiated)
        graph_note_creation(node, captures_any());
}

static void exit_instantiation(const struct call_site *site, bool succeeded)
{
    const cuGraphInstantiateWithFlags_params *call = site->parameters;
    LOCKED;
    executables_add(succeeded ? *call->phGraphExec : NULL, instantiated);
    instantiated = NULL;
}

static void enter_destruction(const struct call_site *site)
{
    LOCKED;
    executables_remove(((const cuGraphExecDestroy_params *)site->parameters)->hGraphExec);
}

static void exit_update(const struct call_site *site, bool succeeded)
{
    const cuGraphExecUpdate_v2_params *call = site->parameters;
    struct graph *newer = succeeded ? copy_of(site, call->hGraph) : NULL;
    LOCKED;
    struct executable *executable = succeeded ? executables_change(call->hGraphExec) : NULL;
    if (executable)
        graph_update(executable->graph, newer);
    else
        graph_free(newer);
}

/* Only its own thread changes or launches a graph, so the node outlasts the lock. */
static struct node *changed_node(const struct call_site *site, bool succeeded)
{
    const struct node_change *call = site->parameters;
    LOCKED;
    struct executable *executable = succeeded ? executables_change(call->executable) : NULL;
    struct node *node = executable ? graph_find(executable->graph, call->node) : NULL;
    if (executable && !node)
        executable->is_stale = true;
    return node;
}

/* `parameters` are those for the node's type, or for a child graph the graph; or NULL if unknown.
 */
static void change(const struct call_site *site, struct node *node, const void *parameters)
{
    struct graph *newer = node->child ? copy_of(site, (CUgraph)parameters) : NULL;
    struct operation operation =
        operation_describe(ordinal_of(site), site->queue.context, node->operation.type, parameters,
                           node->operation.known ? node->operation.launch : NULL);
    LOCKED;
    node_update(node, operation);
    if (node->child)
        graph_update(node->child, newer);
}

static void exit_node_change(const struct call_site *site, bool succeeded)
{
    struct node *node = changed_node(site, succeeded);
    if (node)
        change(site, node, ((const struct node_change *)site->parameters)->parameters);
}

static void exit_any_node_change(const struct call_site *site, bool succeeded)
{
    const struct any_parameters *any = ((const struct node_change *)site->parameters)->parameters;
    struct node *node = changed_node(site, succeeded);
    if (node && node->child)
        change(site, node, *(const CUgraph *)any->of_type);
    else if (node)
        change(site, node,
               any->of_type + (any->type == CU_GRAPH_NODE_TYPE_MEMCPY ? COPY_HEADER_BYTES : 0));
}

static void exit_unknown_node_change(const struct call_site *site, bool succeeded)
{
    struct node *node = changed_node(site, succeeded);
    if (node)
        change(site, node, NULL);
}

static void exit_node_switch(const struct call_site *site, bool succeeded)
{
    struct node *node = changed_node(site, succeeded);
    LOCKED;
    if (node)
        node->disabled = !((const cuGraphNodeSetEnabled_params *)site->parameters)->isEnabled;
}

static void enter_capture(const struct call_site *site)
{
    (void)site;
    upkeep_read_all();
    origins_expect_launches();
    LOCKED; /* Another thread may be about to query an event, having seen no capture. */
    captures_add(1);
}

static void exit_capture(const struct call_site *site, bool succeeded)
{
    (void)site;
    captures_add(succeeded ? 0 : -1);
}

/* Ending a capture can fail and end it all the same, or fail and leave it running. */
static void enter_capture_end(const struct call_site *site)
{
    *site->data->correlationData = captures_include(site->queue);
}

static void exit_capture_end(const struct call_site *site, bool succeeded)
{
    if (*site->data->correlationData && (succeeded || !captures_include(site->queue)))
        captures_add(-1);
}

const struct driver_call graph_calls[] = {
    {"cuGraphInstantiate*", enter_instantiation, exit_instantiation, CALL_PASSES_GATE,
     DEFAULT_STREAM},
    {"cuGraphExecDestroy", enter_destruction, NULL, 0, DEFAULT_STREAM},
    {"cuGraphExecUpdate*", NULL, exit_update, 0, DEFAULT_STREAM},
    {"cuGraphExecKernelNodeSetParams_v2", NULL, exit_node_change, 0, DEFAULT_STREAM},
    {"cuGraphExec@(Memcpy|Memset|ChildGraph)NodeSetParams", NULL, exit_node_change, 0,
     DEFAULT_STREAM},
    {"cuGraphExecNodeSetParams", NULL, exit_any_node_change, 0, DEFAULT_STREAM},
    {"cuGraphExec*NodeSet*", NULL, exit_unknown_node_change, 0, DEFAULT_STREAM},
    {"cuGraphNodeSetEnabled", NULL, exit_node_switch, 0, DEFAULT_STREAM},
    {"cuStreamBegin@(Capture|Recapture)*", enter_capture, exit_capture,
     CALL_PASSES_GATE | CALL_WAKES, DEFAULT_STREAM},
    {"cuStreamEndCapture*", enter_capture_end, exit_capture_end, 0,
     STREAM_OF(cuStreamEndCapture, hStream)},
    {0},
};
