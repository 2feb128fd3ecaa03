#include "collector/attach/callbacks.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "collector/attach/driver_calls.h"
#include "collector/attach/monitor.h"
#include "collector/base/thread.h"
#include "collector/launches/graph_calls.h"
#include "collector/program/functions.h"
#include "collector/program/waiting.h"
#include "collector/sources/counting.h"
#include "collector/sources/refusal.h"

#define MAX_CALL_ID 1024
#define CONTEXT_PATIENCE_SECONDS 30.0

static const struct driver_call *calls_by_id[MAX_CALL_ID];
static atomic_bool active;
static void (*on_refusal)(void);

/* The followed call that this thread is in. Calls that the driver makes inside it are not followed.
 */
static _Thread_local const struct driver_call *entered;
static _Thread_local unsigned nested;

static struct call_site site_of(const struct driver_call *call, CUpti_CallbackId id,
                                const CUpti_CallbackData *data)
{
    struct call_site site = {data,
                             data->functionParams,
                             {data->context, NULL},
                             id == call->id ? CU_STREAM_LEGACY : CU_STREAM_PER_THREAD};
    if (call->stream_offset >= 0)
        memcpy(&site.queue.stream, (const char *)site.parameters + call->stream_offset,
               sizeof(CUstream));
    if (!site.queue.stream)
        site.queue.stream = site.default_stream;
    return site;
}

static void on_entry(const struct driver_call *call, const struct call_site *site)
{
    static atomic_bool has_launched;
    if (call->launches && !atomic_load_explicit(&has_launched, memory_order_relaxed) &&
        !atomic_exchange(&has_launched, true))
        monitor_write_first();
    entered = call;
    if (call->enter)
        call->enter(site);
}

static void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    const struct driver_call *call = id < MAX_CALL_ID ? calls_by_id[id] : NULL;
    bool entering = data->callbackSite == CUPTI_API_ENTER;
    if (!call || (!entered && !(entering && active)))
        return;
    if (entered && (entering || nested)) {
        nested += entering ? 1 : -1;
        return;
    }
    struct call_site site = site_of(call, id, data);
    inside_collector = true;
    if (entering) {
        on_entry(call, &site);
    } else {
        entered = NULL;
        if (call->exit)
            call->exit(&site, *(const CUresult *)data->functionReturnValue == CUDA_SUCCESS);
    }
    inside_collector = false;
    if (!entering && refusal_exit_status())
        on_refusal();
}

static void on_new_context(CUcontext context)
{
    pthread_mutex_lock(&collector_lock);
    if (device_any_context())
        waiting_note_concurrency();
    struct device *device = device_of_context(context);
    if (device)
        counting_prepare(device);
    pthread_mutex_unlock(&collector_lock);
}

static void on_context_ending(CUcontext context)
{
    functions_note_unload();
    if (!collector_lock_within(CONTEXT_PATIENCE_SECONDS))
        return;
    for (struct device *device = devices; device; device = device->next)
        counting_forget_context(device->counting, context);
    waiting_forget_context(context);
    device_forget_context(context);
    pthread_mutex_unlock(&collector_lock);
}

/* The driver may hold locks of its own here, and this thread may hold the collector's. */
static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *data)
{
    const CUpti_ModuleResourceData *module = data->resourceDescriptor;
    const CUpti_GraphData *graph = data->resourceDescriptor;
    bool was_inside = inside_collector;
    inside_collector = true;
    if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED && module)
        cubin_read(module->pCubin, module->cubinSize);
    else if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING)
        functions_note_unload();
    else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED && graph)
        instantiation_note_clone(graph->originalNode, graph->node);
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED && !was_inside)
        on_new_context(data->context);
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING && !was_inside)
        on_context_ending(data->context);
    inside_collector = was_inside;
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)unused;
    int saved_errno = errno;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && !inside_collector)
        on_driver_call(id, data);
    else if (domain == CUPTI_CB_DOMAIN_RESOURCE && active)
        on_resource(id, data);

    errno = saved_errno;
}

/* A CUPTI older than a call does not know its id, and can't run on a driver that has the call. */
static bool follow(CUpti_SubscriberHandle subscriber, CUpti_CallbackId id,
                   const struct driver_call *call)
{
    calls_by_id[id] = call;
    CUptiResult result = cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    return result == CUPTI_ERROR_INVALID_PARAMETER || call_succeeded("cuptiEnableCallback", result);
}

static bool follow_all(CUpti_SubscriberHandle subscriber, const struct driver_call *table)
{
    for (const struct driver_call *call = table; call->id; call++) {
        if (!follow(subscriber, call->id, call) ||
            (call->per_thread_id && !follow(subscriber, call->per_thread_id, call)))
            return false;
    }
    return true;
}

bool callbacks_start(void (*abandon)(void))
{
    static const CUpti_CallbackId resources[] = {
        CUPTI_CBID_RESOURCE_CONTEXT_CREATED,  CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_LOADED,    CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
    };
    on_refusal = abandon;
    CUpti_SubscriberHandle subscriber;
    bool started = CALL(cupti, cuptiSubscribe, &subscriber, on_callback, NULL);
    for (size_t i = 0; started && i < sizeof resources / sizeof *resources; i++)
        started =
            CALL(cupti, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, resources[i]);

    started = started && follow_all(subscriber, work_calls) && follow_all(subscriber, side_calls);
    active = started;
    return started;
}

bool callbacks_active(void)
{
    return active;
}

bool callbacks_stop(void)
{
    return atomic_exchange(&active, false);
}
