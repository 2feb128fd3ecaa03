/* The calls that launch kernels and graphs. */
#include "collector/attach/driver_calls.h"
#include "collector/base/thread.h"
#include "collector/launches/eager.h"
#include "collector/launches/graph_launch.h"
#include "collector/launches/node_by_node.h"

/* Nothing promises that the driver heeds a changed function, so a twin leaves a mark that it ran.
 */
static void launch_plain(const struct call_site *site, void **extra, CUlaunchAttribute *attribute)
{
    const cuLaunchCooperativeKernel_params *call = site->parameters;
    CUlaunchConfig config = {call->gridDimX,       call->gridDimY,     call->gridDimZ,
                             call->blockDimX,      call->blockDimY,    call->blockDimZ,
                             call->sharedMemBytes, site->queue.stream, attribute,
                             attribute != NULL};
    *(CUfunction *)&call->f =
        eager_enter(&(struct launch){site->queue.context, call->f, site->data->symbolName, config,
                                     call->kernelParams, extra},
                    site->data->correlationId);
}

static void enter_launch(const struct call_site *site)
{
    launch_plain(site, ((const cuLaunchKernel_params *)site->parameters)->extra, NULL);
}

static void enter_cooperative_launch(const struct call_site *site)
{
    static CUlaunchAttribute cooperative = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
                                            .value.cooperative = 1};
    launch_plain(site, NULL, &cooperative);
}

static void enter_configured_launch(const struct call_site *site)
{
    const cuLaunchKernelEx_params *call = site->parameters;
    CUlaunchConfig config = call->config ? *call->config : (CUlaunchConfig){0};
    config.hStream = config.hStream ? config.hStream : site->default_stream;
    *(CUfunction *)&call->f =
        eager_enter(&(struct launch){site->queue.context, call->f, site->data->symbolName, config,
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
    CUgraphExec *handle = (CUgraphExec *)&((const cuGraphLaunch_params *)site->parameters)->hGraph;
    if (site->is_own)
        node_by_node_enter_own(handle);
    else
        graph_launch_enter(handle, site->queue, site->data->correlationId);
}

static void exit_graph_launch(const struct call_site *site, bool succeeded)
{
    (void)site;
    graph_launch_exit(succeeded);
}

#define LAUNCH (CALL_PASSES_GATE | CALL_LAUNCHES)

const struct driver_call launch_calls[] = {
    {"cuLaunchKernel", enter_launch, exit_launch, LAUNCH, STREAM_OF(cuLaunchKernel, hStream)},
    {"cuLaunchCooperativeKernel", enter_cooperative_launch, exit_launch, LAUNCH,
     STREAM_OF(cuLaunchCooperativeKernel, hStream)},
    {"cuLaunchKernelEx", enter_configured_launch, exit_launch, LAUNCH, DEFAULT_STREAM},
    {"cuGraphLaunch", enter_graph_launch, exit_graph_launch, LAUNCH | CALL_ALSO_OWN,
     STREAM_OF(cuGraphLaunch, hStream)},
    {"cuLaunch?(Grid|CooperativeKernelMultiDevice)", enter_old_launch, exit_graph_launch, LAUNCH,
     DEFAULT_STREAM},
    {"cuLaunchGridAsync", enter_old_launch, exit_graph_launch, LAUNCH,
     STREAM_OF(cuLaunchGridAsync, hStream)},
    {0},
};
