/* The lock, the attached tool, and the callbacks around the driver's calls. */
#include <pthread.h>
#include <stdatomic.h>

#include "tests/sim/driver/driver.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int sim_lock(void)
{
    return pthread_mutex_lock(&lock);
}

void sim_unlock(const int *unused)
{
    (void)unused;
    pthread_mutex_unlock(&lock);
}

static pthread_cond_t flushed = PTHREAD_COND_INITIALIZER;
static unsigned flushes;

void sim_note_flush(void)
{
    flushes++;
    pthread_cond_broadcast(&flushed);
}

void sim_await_flush(void)
{
    LOCKED;
    for (unsigned before = flushes; flushes == before;)
        pthread_cond_wait(&flushed, &lock);
}

static void *no_record(const struct activity *activity)
{
    (void)activity;
    return NULL;
}

static struct treatment no_treatment(CUcontext context)
{
    (void)context;
    return (struct treatment){0};
}

static const struct tool none = {.submitted = no_record, .treatment = no_treatment};
static const struct tool *_Atomic current = &none;

void sim_attach(const struct tool *attached)
{
    current = attached;
}

const struct tool *tool(void)
{
    return current;
}

/* A call that is made from a callback has the correlation id of the outer one. */
static _Thread_local unsigned depth;
static _Thread_local uint32_t correlation;

void call_enter(struct call *call, CUpti_CallbackId id, const void *parameters, const char *symbol)
{
    static atomic_uint last_correlation;
    if (depth++ == 0)
        correlation = atomic_fetch_add_explicit(&last_correlation, 1, memory_order_relaxed) + 1;
    *call = (struct call){.id = id};
    call->data = (CUpti_CallbackData){
        .callbackSite = CUPTI_API_ENTER,
        .functionParams = parameters,
        .symbolName = symbol,
        .context = current_context(),
        .correlationData = &call->correlation_data,
        .correlationId = correlation,
    };
    if (tool()->call)
        tool()->call(id, &call->data);
}

CUresult call_exit(struct call *call, CUresult result)
{
    CUpti_CallbackData data = call->data;
    data.callbackSite = CUPTI_API_EXIT;
    data.functionReturnValue = &result;
    if (tool()->call)
        tool()->call(call->id, &data);
    depth--;
    return result;
}

void announce(CUpti_CallbackId id, CUcontext context, void *descriptor)
{
    if (tool()->resource)
        tool()->resource(
            id, &(CUpti_ResourceData){.context = context, .resourceDescriptor = descriptor});
}

CUresult cuProfilerStart(void)
{
    struct call call;
    call_enter(&call, CUPTI_DRIVER_TRACE_CBID_cuProfilerStart, NULL, NULL);
    return LEAVE(CUDA_SUCCESS);
}

CUresult cuProfilerStop(void)
{
    struct call call;
    call_enter(&call, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop, NULL, NULL);
    return LEAVE(CUDA_SUCCESS);
}
