/* The calls that launch kernels, and those that make, change and launch graphs. */
#include "collector/attach/call_table.h"
#include "collector/launches/eager.h"
#include "collector/launches/graph_calls.h"
#include "collector/program/calls.h"
#include "collector/program/graphs.h"
#include "collector/sources/counting.h"

static void launch_plain(const struct call_site *site, void **extra)
{
    const cuLaunchCooperativeKernel_params *call = site->parameters;
    struct geometry geometry = {{call->gridDimX, call->gridDimY, call->gridDimZ},
                                {call->blockDimX, call->blockDimY, call->blockDimZ},
                                call->sharedMemBytes};
    eager_enter(&(struct launch){site->queue, call->f, site->data->symbolName, geometry,
                                 call->kernelParams, extra},
                site->data->correlationId);
}

static void enter_launch(const struct call_site *site)
{
    launch_plain(site, ((const cuLaunchKernel_params *)site->parameters)->extra);
}

static void enter_cooperative_launch(const struct call_site *site)
{
    launch_plain(site, NULL);
}

static void enter_configured_launch(const struct call_site *site)
{
    const cuLaunchKernelEx_params *call = site->parameters;
    const CUlaunchConfig *config = call->config ? call->config : &(CUlaunchConfig){0};
    struct queue queue = {site->queue.context,
                          config->hStream ? config->hStream : site->default_stream};
    struct geometry geometry = {{config->gridDimX, config->gridDimY, config->gridDimZ},
                                {config->blockDimX, config->blockDimY, config->blockDimZ},
                                config->sharedMemBytes};
    eager_enter(&(struct launch){queue, call->f, site->data->symbolName, geometry,
                                 call->kernelParams, call->extra},
                site->data->correlationId);
}

static void exit_launch(const struct call_site *site, bool succeeded)
{
    (void)site;
    eager_exit(succeeded);
}

/* The launch calls from before CUDA 4, and the one for several devices, are timed like graphs. */
static void enter_old_launch(const struct call_site *site)
{
    graph_launch_enter(NULL, site->queue, site->data->correlationId);
}

static void enter_graph_launch(const struct call_site *site)
{
    graph_launch_enter(((const cuGraphLaunch_params *)site->parameters)->hGraph, site->queue,
                       site->data->correlationId);
}

static void exit_graph_launch(const struct call_site *site, bool succeeded)
{
    (void)site;
    graph_launch_exit(succeeded);
}

static void enter_instantiation(const struct call_site *site)
{
    instantiation_enter(site->queue.context,
                        ((const cuGraphInstantiateWithFlags_params *)site->parameters)->hGraph);
}

static void exit_instantiation(const struct call_site *site, bool succeeded)
{
    instantiation_exit(
        succeeded ? *((const cuGraphInstantiateWithFlags_params *)site->parameters)->phGraphExec
                  : NULL);
}

static void exit_graph_update(const struct call_site *site, bool succeeded)
{
    const cuGraphExecUpdate_v2_params *call = site->parameters;
    if (succeeded)
        WITH_LOCK(graphs_update(call->hGraphExec, site->queue.context, call->hGraph,
                                site->data->correlationId));
}

static void exit_node_update(const struct call_site *site, bool succeeded)
{
    const cuGraphExecKernelNodeSetParams_v2_params *call = site->parameters;
    if (succeeded)
        WITH_LOCK(graphs_update_node(call->hGraphExec, site->queue.context, call->hNode,
                                     call->nodeParams, site->data->correlationId));
}

/* After the other calls that change a node, its records have to speak for it. */
static void exit_other_node_update(const struct call_site *site, bool succeeded)
{
    const cuGraphExecKernelNodeSetParams_v2_params *call = site->parameters;
    if (succeeded)
        WITH_LOCK(graphs_update_node(call->hGraphExec, site->queue.context, call->hNode, NULL,
                                     site->data->correlationId));
}

static void enter_node_switch(const struct call_site *site)
{
    WITH_LOCK(graphs_note_switching(
        ((const cuGraphNodeSetEnabled_params *)site->parameters)->hGraphExec));
}

static void enter_graph_destruction(const struct call_site *site)
{
    WITH_LOCK(graphs_remove(((const cuGraphExecDestroy_params *)site->parameters)->hGraphExec));
}

static void enter_capture(const struct call_site *site)
{
    (void)site;
    pthread_mutex_lock(&collector_lock);
    for (struct device *device = devices; device; device = device->next)
        counting_pause(device->counting);
    captures_add(1);
    pthread_mutex_unlock(&collector_lock);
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

const struct driver_call work_calls[] = {
    LAUNCH(cuLaunchKernel, enter_launch, exit_launch),
    LAUNCH(cuLaunchCooperativeKernel, enter_cooperative_launch, exit_launch),
    {ID(cuLaunchKernelEx), ID(cuLaunchKernelEx_ptsz), enter_configured_launch, exit_launch,
     NO_STREAM, true},
    LAUNCH(cuGraphLaunch, enter_graph_launch, exit_graph_launch),
    OLD_LAUNCH(cuLaunch, NO_STREAM),
    OLD_LAUNCH(cuLaunchGrid, NO_STREAM),
    OLD_LAUNCH(cuLaunchGridAsync, STREAM_OF(cuLaunchGridAsync_params, hStream)),
    OLD_LAUNCH(cuLaunchCooperativeKernelMultiDevice, NO_STREAM),

    PLAIN(cuGraphInstantiate, enter_instantiation, exit_instantiation),
    PLAIN(cuGraphInstantiate_v2, enter_instantiation, exit_instantiation),
    PLAIN(cuGraphInstantiateWithFlags, enter_instantiation, exit_instantiation),
    {ID(cuGraphInstantiateWithParams), ID(cuGraphInstantiateWithParams_ptsz), enter_instantiation,
     exit_instantiation, NO_STREAM, false},
    PLAIN(cuGraphExecUpdate, NULL, exit_graph_update),
    PLAIN(cuGraphExecUpdate_v2, NULL, exit_graph_update),
    PLAIN(cuGraphExecKernelNodeSetParams_v2, NULL, exit_node_update),
    PLAIN(cuGraphExecKernelNodeSetParams, NULL, exit_other_node_update),
    {GRAPH_EXEC_NODE_SET_PARAMS, 0, NULL, exit_other_node_update, NO_STREAM, false},
    PLAIN(cuGraphNodeSetEnabled, enter_node_switch, NULL),
    PLAIN(cuGraphExecDestroy, enter_graph_destruction, NULL),
    {ID(cuStreamBeginCapture), ID(cuStreamBeginCapture_ptsz), enter_capture, exit_capture,
     NO_STREAM, false},
    STREAMED(cuStreamBeginCapture_v2, hStream, enter_capture, exit_capture),
    {STREAM_BEGIN_CAPTURE_TO_GRAPH, STREAM_BEGIN_CAPTURE_TO_GRAPH + 1, enter_capture, exit_capture,
     NO_STREAM, false},
    STREAMED(cuStreamEndCapture, hStream, enter_capture_end, exit_capture_end),
    {0},
};
