/* The calls that launch nothing, but bear on whether and when launches are counted and timed. */
#include "collector/attach/call_table.h"
#include "collector/launches/sampling.h"
#include "collector/launches/stretch.h"
#include "collector/program/autotuning.h"
#include "collector/program/calls.h"
#include "collector/program/reach.h"
#include "collector/program/waiting.h"
#include "collector/sources/counting.h"

static void note_write(struct queue queue)
{
    waiting_note_submission(queue);
    calls_enter();
}

/* A write can answer a waiting kernel, and must not land in the middle of a replay. */
static void enter_write(const struct call_site *site)
{
    WITH_LOCK(note_write(site->queue));
}

static void enter_download(const struct call_site *site)
{
    (void)site;
    WITH_LOCK(sampling_note_copy());
}

static void enter_copy(const struct call_site *site)
{
    WITH_LOCK(sampling_note_copy(); note_write(site->queue));
}

static void enter_upload(const struct call_site *site)
{
    const cuMemcpyHtoD_v2_params *call = site->parameters;
    WITH_LOCK(reach_note_upload(call->srcHost, call->ByteCount));
    enter_copy(site);
}

static void enter_any_copy(const struct call_site *site)
{
    const cuMemcpy_params *call = site->parameters;
    WITH_LOCK(reach_note_copy(call->src, call->ByteCount));
    enter_copy(site);
}

static void exit_write(const struct call_site *site, bool succeeded)
{
    (void)site;
    (void)succeeded;
    calls_leave();
}

/* The stream now waits for a value, a semaphore or a host function. */
static void exit_wait(const struct call_site *site, bool succeeded)
{
    pthread_mutex_lock(&collector_lock);
    calls_leave();
    sampling_note_other_work();
    if (succeeded && counting_anywhere() && !captures_include(site->queue))
        waiting_watch(site->queue, NULL);
    pthread_mutex_unlock(&collector_lock);
}

static void enter_stream_creation(const struct call_site *site)
{
    if (((const cuStreamCreate_params *)site->parameters)->Flags & CU_STREAM_NON_BLOCKING)
        WITH_LOCK(waiting_note_concurrency());
}

static void enter_green_stream_creation(const struct call_site *site)
{
    (void)site;
    WITH_LOCK(waiting_note_concurrency());
}

static void exit_host_allocation(const struct call_site *site, bool succeeded)
{
    const cuMemAllocHost_v2_params *call = site->parameters;
    if (succeeded)
        WITH_LOCK(reach_note_pinned(*call->pp, call->bytesize));
}

static void exit_host_registration(const struct call_site *site, bool succeeded)
{
    const cuMemHostRegister_v2_params *call = site->parameters;
    if (succeeded)
        WITH_LOCK(reach_note_pinned(call->p, call->bytesize));
}

static void enter_sharing(const struct call_site *site)
{
    (void)site;
    WITH_LOCK(reach_note_shared());
}

/* Making the context takes about as long as making the plan. */
static void enter_primary_context(const struct call_site *site)
{
    pthread_mutex_lock(&collector_lock);
    struct device *device =
        device_of_ordinal(((const cuDevicePrimaryCtxRetain_params *)site->parameters)->dev);
    if (device)
        counting_prepare(device);
    pthread_mutex_unlock(&collector_lock);
}

static void enter_timer_reading(const struct call_site *site)
{
    (void)site;
    autotuning_note_timer();
}

static void enter_profiler_start(const struct call_site *site)
{
    (void)site;
    stretch_set_profiler(true);
}

static void enter_profiler_stop(const struct call_site *site)
{
    (void)site;
    stretch_set_profiler(false);
}

const struct driver_call side_calls[] = {
    DEFAULT_STREAM(cuMemcpy, enter_any_copy, exit_write),
    DEFAULT_STREAM(cuMemcpyHtoD_v2, enter_upload, exit_write),
    DEFAULT_STREAM(cuMemcpyDtoH_v2, enter_download, NULL),
    DEFAULT_STREAM(cuMemcpyDtoD_v2, enter_copy, exit_write),
    DEFAULT_STREAM(cuMemcpy2D_v2, enter_copy, exit_write),
    DEFAULT_STREAM(cuMemcpy3D_v2, enter_copy, exit_write),
    DEFAULT_STREAM(cuMemsetD8_v2, enter_write, exit_write),
    DEFAULT_STREAM(cuMemsetD32_v2, enter_write, exit_write),
    STREAMED(cuMemcpyAsync, hStream, enter_any_copy, exit_write),
    STREAMED(cuMemcpyHtoDAsync_v2, hStream, enter_upload, exit_write),
    STREAMED(cuMemcpyDtoHAsync_v2, hStream, enter_download, NULL),
    STREAMED(cuMemcpyDtoDAsync_v2, hStream, enter_copy, exit_write),
    STREAMED(cuMemcpy2DAsync_v2, hStream, enter_copy, exit_write),
    STREAMED(cuMemcpy3DAsync_v2, hStream, enter_copy, exit_write),
    {MEMCPY_BATCH_ASYNC, MEMCPY_BATCH_ASYNC + 1, enter_copy, exit_write, NO_STREAM, false},
    {MEMCPY_BATCH_ASYNC_V2, MEMCPY_BATCH_ASYNC_V2 + 1, enter_copy, exit_write, NO_STREAM, false},
    STREAMED(cuMemsetD8Async, hStream, enter_write, exit_write),
    STREAMED(cuMemsetD32Async, hStream, enter_write, exit_write),
    STREAMED(cuStreamWriteValue32_v2, stream, enter_write, exit_write),
    STREAMED(cuStreamWriteValue64_v2, stream, enter_write, exit_write),

    STREAMED(cuStreamWaitValue32_v2, stream, enter_write, exit_wait),
    STREAMED(cuStreamWaitValue64_v2, stream, enter_write, exit_wait),
    STREAMED(cuStreamBatchMemOp_v2, stream, enter_write, exit_wait),
    STREAMED(cuWaitExternalSemaphoresAsync, stream, enter_write, exit_wait),
    STREAMED(cuLaunchHostFunc, hStream, enter_write, exit_wait),
    STREAMED(cuStreamAddCallback, hStream, enter_write, exit_wait),
    PLAIN(cuStreamCreate, enter_stream_creation, NULL),
    PLAIN(cuStreamCreateWithPriority, enter_stream_creation, NULL),
    {GREEN_CTX_STREAM_CREATE, 0, enter_green_stream_creation, NULL, NO_STREAM, false},

    PLAIN(cuMemAllocHost_v2, NULL, exit_host_allocation),
    PLAIN(cuMemHostAlloc, NULL, exit_host_allocation),
    PLAIN(cuMemHostRegister_v2, NULL, exit_host_registration),
    PLAIN(cuIpcGetMemHandle, enter_sharing, NULL),
    PLAIN(cuIpcOpenMemHandle_v2, enter_sharing, NULL),
    PLAIN(cuMemExportToShareableHandle, enter_sharing, NULL),
    PLAIN(cuMemImportFromShareableHandle, enter_sharing, NULL),
    PLAIN(cuImportExternalMemory, enter_sharing, NULL),
    PLAIN(cuCtxEnablePeerAccess, enter_sharing, NULL),
    PLAIN(cuPointerSetAttribute, enter_sharing, NULL), /* as GPUDirect RDMA does */

    PLAIN(cuDevicePrimaryCtxRetain, enter_primary_context, NULL),
    PLAIN(cuEventElapsedTime, enter_timer_reading, NULL),
    {EVENT_ELAPSED_TIME_V2, 0, enter_timer_reading, NULL, NO_STREAM, false},
    PLAIN(cuProfilerStart, enter_profiler_start, NULL),
    PLAIN(cuProfilerStop, enter_profiler_stop, NULL),
    {0},
};
