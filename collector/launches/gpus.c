#include "collector/launches/gpus.h"

#include <stdlib.h>

#include "collector/base/thread.h"
#include "collector/launches/activity.h"
#include "collector/launches/unseen.h"
#include "collector/profile/profile.h"
#include "collector/program/addresses.h"
#include "collector/program/modules.h"
#include "collector/program/waiting.h"
#include "collector/sources/refusal.h"
#include "collector/sources/twin_cache.h"

struct gpu *_Atomic gpus;

static struct context *_Atomic contexts;
static atomic_int living_contexts;
static atomic_bool any_ended;
static bool had_gap;

struct gpu *gpu_find(CUdevice ordinal)
{
    struct gpu *gpu = gpus;
    while (gpu && gpu->device.ordinal != ordinal)
        gpu = gpu->next;
    return gpu;
}

struct gpu *gpu_add(CUdevice ordinal)
{
    LOCKED;
    struct gpu *gpu = gpu_find(ordinal);
    if (gpu)
        return gpu;
    gpu = calloc(1, sizeof *gpu);
    if (!gpu || !device_describe(&gpu->device, ordinal)) {
        free(gpu);
        return NULL;
    }
    gpu->profile.is_address = address_is_mapped;
    gpu->profile.is_in_heap = address_is_in_heap;
    counters_prepare(&gpu->counters, &gpu->device, &gpu->profile);
    gpu->next = gpus;
    gpus = gpu;
    return gpu;
}

static struct context *find_living(CUcontext handle)
{
    struct context *context = contexts;
    while (context && (context->handle != handle || context->ended))
        context = context->next;
    return context;
}

struct context *context_find(CUcontext handle)
{
    contexts_forget_ended();
    struct context *context = find_living(handle);
    if (context || !handle)
        return context;
    uint32_t ordinal;
    CUptiResult result = cupti.cuptiGetDeviceId(handle, &ordinal);
    /* A launch without a valid context is the program's own error. */
    if (result != CUPTI_SUCCESS && result != CUPTI_ERROR_INVALID_CONTEXT)
        refusal_report((struct roof_refusal){.kind = ROOF_REFUSAL_CALL_FAILED,
                                             .call = "cuptiGetDeviceId",
                                             .cupti_result = (int)result});
    struct gpu *gpu = result == CUPTI_SUCCESS ? gpu_add((CUdevice)ordinal) : NULL;
    LOCKED;
    if (gpu && !(context = find_living(handle)) && (context = malloc(sizeof *context))) {
        *context = (struct context){
            .next = contexts, .handle = handle, .gpu = gpu, .has_unseen_work = had_gap};
        contexts = context;
    }
    return context;
}

void contexts_note_start(void)
{
    if (living_contexts++ > 0)
        waiting_note_concurrency();
}

void contexts_note_end(CUcontext handle)
{
    living_contexts -= handle != NULL;
    for (struct context *context = contexts; context; context = context->next) {
        if (!handle || context->handle == handle)
            context->ended = true;
    }
    any_ended = true;
    modules_note_unload(handle, NULL);
}

void contexts_forget_ended(void)
{
    if (!atomic_load_explicit(&any_ended, memory_order_acquire))
        return;
    LOCKED;
    any_ended = false;
    for (struct context *context = contexts; context; context = context->next) {
        if (context->ended && !context->forgotten) {
            context->forgotten = true;
            counters_forget_context(&context->gpu->counters, context->handle);
            waiting_forget(context->handle);
            unseen_forget(context->handle);
            twin_cache_forget(context->handle);
        }
    }
}

void context_note_launch(struct context *context)
{
    activity_note_call();
    if (context->gpu->launches++ == 0)
        gpu_mark_now(context->gpu);
    if (context->has_unseen_work)
        waiting_watch_context(context->handle);
    context->has_unseen_work = false;
}

void contexts_note_gap(void)
{
    had_gap = true;
    for (struct context *context = contexts; context; context = context->next)
        context->has_unseen_work = true;
}

void gpu_restart(struct gpu *gpu)
{
    profile_restart(&gpu->profile);
    gpu->launches = 0;
    gpu->spent = gpu->spent_on_replays = gpu->spent_on_causes = 0;
    gpu->out_of_budget = false;
    gpu->clock = (__typeof__(gpu->clock)){0};
    gpu_mark_now(gpu);
}

void gpu_mark_now(struct gpu *gpu)
{
    uint64_t now;
    if (cupti.cuptiGetTimestamp(&now) == CUPTI_SUCCESS)
        profile_mark(&gpu->profile, now);
}
