#include "collector/attach/subscription.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "collector/attach/driver_calls.h"
#include "collector/attach/graph_calls.h"
#include "collector/base/log.h"
#include "collector/base/thread.h"
#include "collector/launches/activity.h"
#include "collector/launches/executables.h"
#include "collector/launches/period.h"
#include "collector/launches/sampling.h"
#include "collector/launches/upkeep.h"
#include "collector/program/captures.h"
#include "collector/program/modules.h"
#include "collector/program/reach.h"
#include "collector/program/waiting.h"
#include "collector/sources/refusal.h"

#define MAX_CALL_ID 2048
#define CLOSING_SECONDS 0.02

static struct followed {
    const struct driver_call *call;
    bool per_thread; /* its default stream is the thread's own */
} followed[MAX_CALL_ID];

/* The followed call that this thread is in. Calls that the driver makes inside it are not followed.
 */
static _Thread_local struct {
    const struct driver_call *call;
    unsigned nested, closings;
} entered;

const struct driver_call *driver_call_named(const char *name)
{
    const char *suffix = strstr(name, "_pt");
    char stem[128];
    snprintf(stem, sizeof stem, "%.*s", suffix ? (int)(suffix - name) : (int)sizeof stem - 1, name);
    const struct driver_call *const tables[] = {launch_calls, graph_calls, module_calls, side_calls,
                                                NULL};
    for (const struct driver_call *const *table = tables; *table; table++) {
        for (const struct driver_call *call = *table; call->names; call++) {
            if (fnmatch(call->names, stem, FNM_EXTMATCH) == 0)
                return call;
        }
    }
    return NULL;
}

static struct call_site site_of(struct followed which, const CUpti_CallbackData *data)
{
    static struct CUstream_st *const unknown = (CUstream)&followed;
    struct call_site site = {data,
                             data->functionParams,
                             {data->context, NULL},
                             which.per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY,
                             inside_collector};
    if (which.call->stream_offset >= 0)
        memcpy(&site.queue.stream, (const char *)site.parameters + which.call->stream_offset,
               sizeof(CUstream));
    if (!site.queue.stream)
        site.queue.stream =
            which.call->stream_offset == UNKNOWN_STREAM ? unknown : site.default_stream;
    return site;
}

static void on_entry(struct subscription *self, const struct driver_call *call,
                     const struct call_site *site)
{
    if (call->traits & CALL_LAUNCHES && !self->has_launched &&
        !atomic_exchange(&self->has_launched, true))
        self->on_first_launch();
    if (call->traits & CALL_PASSES_GATE)
        gate_enter();
    if (call->traits & CALL_WAKES)
        subscription_wake(self);
    /* The subscription may have changed while this thread waited, and no exit would come. */
    entered.call = self->active && !(self->dozing && call->traits & CALL_LAUNCHES) ? call : NULL;
    entered.closings = self->closings;
    if (entered.call && call->enter)
        call->enter(site);
    else if (!entered.call && call->traits & CALL_PASSES_GATE)
        gate_leave();
}

static void on_exit_from(const struct driver_call *call, const struct call_site *site)
{
    entered.call = NULL;
    if (call->exit)
        call->exit(site, *(const CUresult *)site->data->functionReturnValue == CUDA_SUCCESS);
    if (call->traits & CALL_PASSES_GATE)
        gate_leave();
}

static void on_driver_call(struct subscription *self, struct followed which,
                           const CUpti_CallbackData *data)
{
    bool entering = data->callbackSite == CUPTI_API_ENTER;
    struct call_site site = site_of(which, data);
    if (inside_collector) {
        if (entering && which.call->traits & CALL_ALSO_OWN)
            which.call->enter(&site);
        return;
    }
    if (entered.call && entered.closings != self->closings)
        memset(&entered, 0, sizeof entered);
    if (entered.call && (entering || entered.nested)) {
        entered.nested += entering ? 1 : -1;
        return;
    }
    inside_collector = true;
    if (entering && self->active)
        on_entry(self, which.call, &site);
    else if (entered.call)
        on_exit_from(which.call, &site);
    inside_collector = false;
    if (!entering && refusal_exit_status())
        self->on_refusal();
}

/* The driver may hold locks of its own here, so nothing waits for the collector's. */
static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *data)
{
    const CUpti_ModuleResourceData *module = data->resourceDescriptor;
    const CUpti_GraphData *graph = data->resourceDescriptor;
    if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED && module)
        modules_note_load(data->context, module);
    else if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING && module)
        modules_note_unload(data->context, module);
    else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED && graph)
        graph_calls_note_creation(graph->node);
    else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED && graph)
        graph_calls_note_clone(graph->originalNode, graph->node);
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED && !inside_collector)
        contexts_note_start();
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING && !inside_collector)
        contexts_note_end(data->context);
}

static void CUPTIAPI on_callback(void *subscription, CUpti_CallbackDomain domain,
                                 CUpti_CallbackId id, const void *data)
{
    struct subscription *self = subscription;
    int saved_errno = errno;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id < MAX_CALL_ID && followed[id].call)
        on_driver_call(self, followed[id], data);
    else if (domain == CUPTI_CB_DOMAIN_RESOURCE && self->active)
        on_resource(id, data);
    errno = saved_errno;
}

/* Calls are known by name, so that one which is newer than roof's headers is followed too. */
static bool follow_calls(CUpti_SubscriberHandle handle)
{
    bool any = false;
    for (CUpti_CallbackId id = 1; id < MAX_CALL_ID; id++) {
        const char *name = NULL;
        if (cupti.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS &&
            name && !followed[id].call)
            followed[id] = (struct followed){driver_call_named(name), strstr(name, "_pt") != NULL};
        if (followed[id].call &&
            !CALL(cupti, cuptiEnableCallback, 1, handle, CUPTI_CB_DOMAIN_DRIVER_API, id))
            return false;
        any |= followed[id].call != NULL;
    }
    return call_succeeded("cuptiGetCallbackName", any ? CUPTI_SUCCESS : CUPTI_ERROR_UNKNOWN);
}

bool subscription_open(struct subscription *self)
{
    static const CUpti_CallbackId resources[] = {
        CUPTI_CBID_RESOURCE_CONTEXT_CREATED,   CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_LOADED,     CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
    };
    modules_start();
    bool opened = CALL(cupti, cuptiSubscribe, &self->handle, on_callback, self);
    for (size_t i = 0; opened && i < sizeof resources / sizeof *resources; i++)
        opened = CALL(cupti, cuptiEnableCallback, 1, self->handle, CUPTI_CB_DOMAIN_RESOURCE,
                      resources[i]);
    if (!opened || !follow_calls(self->handle))
        return false;
    LOCKED;
    if (!activity_start(period_includes_now()))
        refusal_report(planner_refusal_of_failure());
    self->active = true;
    return true;
}

static bool holds_counters(void)
{
    const struct gpu *gpu = gpus;
    while (gpu && !gpu->counters.claim.held)
        gpu = gpu->next;
    return gpu != NULL;
}

static void follow_launches(struct subscription *self, bool on)
{
    for (CUpti_CallbackId id = 1; id < MAX_CALL_ID; id++) {
        if (followed[id].call && followed[id].call->traits & CALL_LAUNCHES)
            cupti.cuptiEnableCallback(on, self->handle, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    self->dozing = !on;
    log_detail("launches are %s", on ? "followed again" : "not followed");
}

static void doze_if_released(struct subscription *self)
{
    LOCKED;
    if (holds_counters() || captures_any() || !stand_ins_release())
        return;
    follow_launches(self, false);
    sampling_stop();
    contexts_note_gap();
}

void subscription_doze(struct subscription *self)
{
    if (!self->active || self->dozing || !self->has_launched || !gate_try_to_close(false))
        return;
    upkeep_release_all();
    doze_if_released(self);
    gate_open();
}

void subscription_wake(struct subscription *self)
{
    if (!self->dozing)
        return;
    LOCKED;
    follow_launches(self, true);
    stand_ins_note_gap();
}

static bool end_if_released(struct subscription *self)
{
    LOCKED;
    if (holds_counters() || !stand_ins_release())
        return false;
    self->dozing = false;
    self->active = false;
    self->closings++;
    activity_rest();
    contexts_note_end(NULL);
    executables_forget();
    modules_note_gap();
    waiting_forget(NULL);
    reach_note_shared();
    return true;
}

bool subscription_close(struct subscription *self)
{
    if (!self->active || !gate_close(CLOSING_SECONDS))
        return !self->active;
    upkeep_release_all();
    bool ended = end_if_released(self);
    gate_open();
    if (ended)
        cupti.cuptiUnsubscribe(self->handle);
    return ended;
}

bool subscription_stop(struct subscription *self)
{
    return atomic_exchange(&self->active, false);
}
