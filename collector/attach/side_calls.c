/* The calls that launch nothing, but bear on whether and when launches are counted and timed. */
#include "collector/attach/driver_calls.h"
#include "collector/base/thread.h"
#include "collector/launches/decide.h"
#include "collector/launches/period.h"
#include "collector/launches/sampling.h"
#include "collector/launches/upkeep.h"
#include "collector/program/autotuning.h"
#include "collector/program/captures.h"
#include "collector/program/reach.h"
#include "collector/program/waiting.h"

/* A write can answer a waiting kernel. The gate keeps it out of the middle of a replay. */
static void enter_write(const struct call_site *site)
{
    contexts_forget_ended();
    LOCKED;
    waiting_note_submission(site->queue);
}

static void enter_download(const struct call_site *site)
{
    (void)site;
    LOCKED;
    sampling_note_copy(period_includes_now());
}

static void enter_copy(const struct call_site *site)
{
    enter_download(site);
    enter_write(site);
}

/* The source is read only once the driver has found it good. */
static void exit_upload(const struct call_site *site, bool succeeded)
{
    const cuMemcpy_params *call = site->parameters;
    LOCKED;
    if (succeeded)
        reach_note_copy(call->src, call->ByteCount);
}

/* The stream now waits for a value, a semaphore or a host function. */
static void exit_wait(const struct call_site *site, bool succeeded)
{
    LOCKED;
    sampling_note_wait();
    if (succeeded && any_gpu_may_count() && !captures_include(site->queue))
        waiting_watch(site->queue, NULL);
}

static void enter_synchronization(const struct call_site *site)
{
    *site->data->correlationData = waiting_mark();
}

static void note_synchronized(const struct call_site *site, struct queue queue, bool succeeded)
{
    if (succeeded && *site->data->correlationData) {
        LOCKED;
        waiting_note_synchronized(queue, *site->data->correlationData);
    }
}

static void exit_stream_synchronization(const struct call_site *site, bool succeeded)
{
    note_synchronized(site, site->queue, succeeded);
}

static void exit_context_synchronization(const struct call_site *site, bool succeeded)
{
    note_synchronized(site, (struct queue){site->queue.context, NULL}, succeeded);
}

static void enter_stream_creation(const struct call_site *site)
{
    if (((const cuStreamCreate_params *)site->parameters)->Flags & CU_STREAM_NON_BLOCKING)
        waiting_note_concurrency();
}

static void enter_green_context(const struct call_site *site)
{
    (void)site;
    waiting_note_concurrency();
    launch_note_green_context();
}

static void exit_host_allocation(const struct call_site *site, bool succeeded)
{
    const cuMemAllocHost_v2_params *call = site->parameters;
    LOCKED;
    if (succeeded)
        reach_note_pinned(*call->pp, call->bytesize);
}

static void exit_host_registration(const struct call_site *site, bool succeeded)
{
    const cuMemHostRegister_v2_params *call = site->parameters;
    LOCKED;
    if (succeeded)
        reach_note_pinned(call->p, call->bytesize);
}

static void exit_managed_allocation(const struct call_site *site, bool succeeded)
{
    LOCKED;
    if (succeeded)
        reach_note_managed(((const cuMemAllocManaged_params *)site->parameters)->bytesize);
}

static void enter_sharing(const struct call_site *site)
{
    (void)site;
    reach_note_shared();
}

/* Making the context takes about as long as making the plan. */
static void enter_primary_context(const struct call_site *site)
{
    gpu_add(((const cuDevicePrimaryCtxRetain_params *)site->parameters)->dev);
}

static void exit_context_creation(const struct call_site *site, bool succeeded)
{
    if (succeeded)
        context_find(site->queue.context);
}

static void enter_context_ending(const struct call_site *site)
{
    (void)site;
    upkeep_release_all();
}

static void enter_timer_reading(const struct call_site *site)
{
    (void)site;
    autotuning_note_timer();
}

static void enter_profiler_start(const struct call_site *site)
{
    (void)site;
    period_set_profiler(true);
}

static void enter_profiler_stop(const struct call_site *site)
{
    (void)site;
    period_set_profiler(false);
}

#define GATED CALL_PASSES_GATE

const struct driver_call side_calls[] = {
    {"cuMemcpy?(HtoD_v2)", enter_copy, exit_upload, GATED, DEFAULT_STREAM},
    {"cuMemcpy@(Async|HtoDAsync_v2)", enter_copy, exit_upload, GATED,
     STREAM_OF(cuMemcpyAsync, hStream)},
    {"cuMemcpy?toH*", enter_download, NULL, GATED, DEFAULT_STREAM},
    {"cuMemcpyDtoDAsync_v2", enter_copy, NULL, GATED, STREAM_OF(cuMemcpyDtoDAsync_v2, hStream)},
    {"cuMemcpy[23]DAsync_v2", enter_copy, NULL, GATED, STREAM_OF(cuMemcpy2DAsync_v2, hStream)},
    {"cuMemcpy*Async*", enter_copy, NULL, GATED, UNKNOWN_STREAM},
    {"cuMemcpy*", enter_copy, NULL, GATED, DEFAULT_STREAM},
    {"cuMemsetD+([0-9])Async", enter_write, NULL, GATED, STREAM_OF(cuMemsetD8Async, hStream)},
    {"cuMem@(set*Async|BatchDecompress|Discard)*", enter_write, NULL, GATED, UNKNOWN_STREAM},
    {"cuMemset*", enter_write, NULL, GATED, DEFAULT_STREAM},
    /* In these the stream comes first. */
    {"cuStreamWriteValue*", enter_write, NULL, GATED, 0},
    {"cu@(StreamWaitValue|StreamBatchMemOp|StreamAddCallback|LaunchHostFunc)*", enter_write,
     exit_wait, GATED, 0},
    {"cuWaitExternalSemaphoresAsync", enter_write, exit_wait, GATED,
     STREAM_OF(cuWaitExternalSemaphoresAsync, stream)},
    {"cuStreamSynchronize", enter_synchronization, exit_stream_synchronization, 0, 0},
    {"cuCtxSynchronize*", enter_synchronization, exit_context_synchronization, 0, DEFAULT_STREAM},
    {"cuStreamCreate*", enter_stream_creation, NULL, 0, DEFAULT_STREAM},
    {"cuGreenCtxCreate", enter_green_context, NULL, 0, DEFAULT_STREAM},

    {"cuMem@(AllocHost_v2|HostAlloc|HostAlloc_v2)", NULL, exit_host_allocation, 0, DEFAULT_STREAM},
    {"cuMemHostRegister*", NULL, exit_host_registration, 0, DEFAULT_STREAM},
    {"cuMemAllocManaged", NULL, exit_managed_allocation, 0, DEFAULT_STREAM},
    {"cu@(Ipc*@(Get|Open)MemHandle|Mem?(Pool)@(Export|Import)|ImportExternalMemory)*",
     enter_sharing, NULL, 0, DEFAULT_STREAM},
    {"cu@(CtxEnablePeerAccess|MulticastBind|LogicalEndpoint@(Bind|Import))*", enter_sharing, NULL,
     0, DEFAULT_STREAM},
    {"cuGraphics*Register*", enter_sharing, NULL, 0, DEFAULT_STREAM},
    /* As GPUDirect RDMA does, by a pointer or by a dma-buf. */
    {"cu@(PointerSetAttribute|MemGetHandleForAddressRange)", enter_sharing, NULL, 0,
     DEFAULT_STREAM},

    {"cuDevicePrimaryCtxRetain", enter_primary_context, NULL, 0, DEFAULT_STREAM},
    {"cuCtxCreate*", NULL, exit_context_creation, 0, DEFAULT_STREAM},
    {"cu@(CtxDestroy|CtxDetach|GreenCtxDestroy|DevicePrimaryCtxRe@(lease|set))*",
     enter_context_ending, NULL, GATED, DEFAULT_STREAM},
    {"cuEventElapsedTime*", enter_timer_reading, NULL, 0, DEFAULT_STREAM},
    {"cuProfilerStart", enter_profiler_start, NULL, 0, DEFAULT_STREAM},
    {"cuProfilerStop", enter_profiler_stop, NULL, 0, DEFAULT_STREAM},
    {0},
};
