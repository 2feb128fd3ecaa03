/* The one subscriber, and the small questions that CUPTI answers. */
#include <stdatomic.h>

#include "tests/sim/cupti/parts.h"

#define MAX_CALLBACK_ID 1024

static struct CUpti_Subscriber_st {
    CUpti_CallbackFunc callback;
    void *data;
    atomic_bool taken;
    atomic_bool enabled[CUPTI_CB_DOMAIN_SIZE][MAX_CALLBACK_ID];
} only;

static void deliver(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    if (only.enabled[domain][id])
        only.callback(only.data, domain, id, data);
}

_Thread_local uint32_t latest_correlation;

static void on_call(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    latest_correlation = data->correlationId;
    if (data->symbolName && data->callbackSite == CUPTI_API_ENTER &&
        only.enabled[CUPTI_CB_DOMAIN_DRIVER_API][id])
        log_event("followed", data->symbolName);
    deliver(CUPTI_CB_DOMAIN_DRIVER_API, id, data);
}

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *data)
{
    deliver(CUPTI_CB_DOMAIN_RESOURCE, id, data);
}

__attribute__((constructor)) static void attach(void)
{
    static const struct tool tool = {on_call,        on_resource,        activity_submitted,
                                     activity_ended, profiler_treatment, profiler_counted};
    sim_attach(&tool);
}

uint32_t cupti_version(void)
{
    return (uint32_t)knob_number("SIM_CUPTI_VERSION", 130001);
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
    *version = cupti_version();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    MAY_FAIL();
    if (atomic_exchange(&only.taken, true))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    only.callback = callback;
    only.data = userdata;
    *subscriber = &only;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
    MAY_FAIL();
    for (int domain = 0; domain < CUPTI_CB_DOMAIN_SIZE; domain++) {
        for (int id = 0; id < MAX_CALLBACK_ID; id++)
            subscriber->enabled[domain][id] = false;
    }
    subscriber->taken = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    static const char *const names[MAX_CALLBACK_ID] = {
#include "driver_call_names.h"
#if CUDA_VERSION < 12040
        [743] = "cuGreenCtxCreate",
#endif
    };
    *name = domain == CUPTI_CB_DOMAIN_DRIVER_API && cbid < MAX_CALLBACK_ID ? names[cbid] : NULL;
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    MAY_FAIL();
    if (domain >= CUPTI_CB_DOMAIN_SIZE || cbid >= MAX_CALLBACK_ID)
        return CUPTI_ERROR_INVALID_PARAMETER;
    subscriber->enabled[domain][cbid] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *deviceId)
{
    MAY_FAIL();
    LOCKED;
    *deviceId = (uint32_t)context->ordinal;
    return context->alive ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_CONTEXT;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
    MAY_FAIL();
    LOCKED;
    *timestamp = sim_timestamp();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, uint64_t *nodeId)
{
    MAY_FAIL();
    LOCKED;
    *nodeId = sim_node_id(node);
    return CUPTI_SUCCESS;
}
