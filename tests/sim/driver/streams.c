/* Streams, events and stream capture. */
#include <stdatomic.h>

#include "tests/sim/driver/driver.h"
#include "tests/sim/model/chips.h"

struct CUevent_st {
    struct CUevent_st *older;
    CUcontext context;
    unsigned generation, unfinished;
    uint64_t reached_at;
};

static CUstream streams;
static CUevent events;

static CUstream add_stream(void)
{
    CUstream stream = allocate(sizeof *stream);
    stream->older = streams;
    stream->id = streams ? streams->id + 1 : 1;
    return streams = stream;
}

CUstream stream_resolve(CUstream handle, CUstream otherwise)
{
    static CUstream legacy[MAX_GPUS];
    static _Thread_local CUstream per_thread[MAX_GPUS];
    handle = handle ? handle : otherwise;
    if (handle != CU_STREAM_LEGACY && handle != CU_STREAM_PER_THREAD)
        return handle;
    CUstream *stream =
        (handle == CU_STREAM_LEGACY ? legacy : per_thread) + current_context()->ordinal;
    if (!*stream) {
        *stream = add_stream();
        (*stream)->is_legacy = handle == CU_STREAM_LEGACY;
    }
    return *stream;
}

static CUresult create_stream(CUstream *stream, unsigned flags)
{
    LOCKED;
    *stream = add_stream();
    (*stream)->non_blocking = flags & CU_STREAM_NON_BLOCKING;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    ENTER(cuStreamCreate, phStream, Flags);
    return LEAVE(create_stream(phStream, Flags));
}

CUresult sim_green_stream(CUstream *stream, unsigned sm_count)
{
    enum {
        GREEN_CTX_CREATE = 743
    };
    struct call call;
    call_enter(&call, GREEN_CTX_CREATE, NULL, NULL);
    create_stream(stream, CU_STREAM_NON_BLOCKING);
    (*stream)->sm_count = sm_count;
    return LEAVE(CUDA_SUCCESS);
}

CUresult cuStreamQuery(CUstream hStream)
{
    LOCKED;
    sim_disturb_captures();
    if (current_context()->fault)
        return current_context()->fault;
    return queue_is_idle(stream_resolve(hStream, CU_STREAM_LEGACY)) ? CUDA_SUCCESS
                                                                    : CUDA_ERROR_NOT_READY;
}

static CUresult wait_for_value(CUstream stream, CUdeviceptr address)
{
    LOCKED;
    queue_add((struct operation){.stream = stream_resolve(stream, CU_STREAM_LEGACY),
                                 .awaited = (const uint64_t *)(uintptr_t)address});
    return CUDA_SUCCESS;
}

/* It waits for any value but 0. */
CUresult cuStreamWaitValue64_v2(CUstream stream, CUdeviceptr addr, cuuint64_t value, unsigned flags)
{
    ENTER(cuStreamWaitValue64_v2, stream, addr, value, flags);
    return LEAVE(wait_for_value(stream, addr));
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    (void)Flags;
    LOCKED;
    *phEvent = allocate(sizeof **phEvent);
    **phEvent = (struct CUevent_st){events, current_context(), current_context()->generation, 0, 0};
    events = *phEvent;
    return CUDA_SUCCESS;
}

static void check_event(CUevent event)
{
    if (event->generation != event->context->generation)
        crash("an event was used after it or its context was destroyed");
}

/* Its memory stays, since its mark may still be in a queue. */
CUresult cuEventDestroy_v2(CUevent hEvent)
{
    LOCKED;
    check_event(hEvent);
    hEvent->generation = 0;
    return CUDA_SUCCESS;
}

void event_reach(CUevent event, uint64_t timestamp)
{
    event->unfinished--;
    event->reached_at = timestamp;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    static atomic_int calls;
    if (++calls == (int)knob_number("SIM_FAILING_EVENT", 0))
        return CUDA_ERROR_OUT_OF_MEMORY;
    LOCKED;
    check_event(hEvent);
    CUstream stream = stream_resolve(hStream, CU_STREAM_LEGACY);
    if (stream->capture)
        crash("an event that is not the program's was captured");
    if (hEvent->context != current_context())
        return CUDA_ERROR_INVALID_HANDLE;
    hEvent->unfinished++;
    queue_add((struct operation){.stream = stream, .event = hEvent});
    return hEvent->context->fault;
}

/* Only for an event that is behind no waiting work. */
CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags)
{
    LOCKED;
    check_event(hEvent);
    queue_follow(stream_resolve(hStream, CU_STREAM_LEGACY), hEvent->reached_at);
    return Flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult event_record_behind_all(CUevent event)
{
    LOCKED;
    check_event(event);
    sim_disturb_captures();
    event->unfinished++;
    queue_add((struct operation){.event = event});
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent hEvent)
{
    LOCKED;
    check_event(hEvent);
    sim_disturb_captures();
    queue_is_idle(NULL);
    return hEvent->unfinished || !sim_has_passed(hEvent->reached_at) ? CUDA_ERROR_NOT_READY
                                                                     : hEvent->context->fault;
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    struct call call;
    call_enter(&call, CUPTI_DRIVER_TRACE_CBID_cuEventElapsedTime, NULL, NULL);
    *pMilliseconds = (float)((double)(hEnd->reached_at - hStart->reached_at) / 1e6);
    return LEAVE(CUDA_SUCCESS);
}

void sim_disturb_captures(void)
{
    for (CUstream stream = streams; stream; stream = stream->older)
        stream->capture_is_invalid = stream->capture != NULL;
}

static CUresult begin_capture(CUstream handle)
{
    LOCKED;
    CUstream stream = stream_resolve(handle, CU_STREAM_LEGACY);
    if (stream->is_legacy || stream->capture)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    stream->capture = graph_new();
    stream->capture_is_invalid = false;
    return CUDA_SUCCESS;
}

/* Every capture is as strict as CU_STREAM_CAPTURE_MODE_GLOBAL. */
CUresult cuStreamBeginCapture_v2(CUstream hStream, CUstreamCaptureMode mode)
{
    ENTER(cuStreamBeginCapture_v2, hStream, mode);
    return LEAVE(begin_capture(hStream));
}

static CUresult end_capture(CUstream handle, CUgraph *graph)
{
    LOCKED;
    CUstream stream = stream_resolve(handle, CU_STREAM_LEGACY);
    *graph = stream->capture;
    stream->capture = NULL;
    return stream->capture_is_invalid ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    ENTER(cuStreamEndCapture, hStream, phGraph);
    return LEAVE(end_capture(hStream, phGraph));
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus)
{
    LOCKED;
    *captureStatus = stream_resolve(hStream, CU_STREAM_LEGACY)->capture
                         ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                         : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}
