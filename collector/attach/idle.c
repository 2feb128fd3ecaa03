#include "collector/attach/idle.h"

#include "collector/base/clock.h"
#include "collector/base/thread.h"
#include "collector/launches/gpus.h"
#include "collector/program/captures.h"
#include "collector/program/waiting.h"

#define MAX_CONTEXTS 64
#define POLL_SECONDS 50e-6

#define CONTEXT_FUNCTIONS(X)                                                                       \
    X(cuCtxGetCurrent)                                                                             \
    X(cuDeviceGetCount)                                                                            \
    X(cuDevicePrimaryCtxGetState)                                                                  \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuDevicePrimaryCtxRelease_v2)

static struct {
    CONTEXT_FUNCTIONS(FUNCTION_POINTER)
} calls;

static struct mark {
    CUcontext context;
    CUevent event; /* NULL once it was reached */
} marks[MAX_CONTEXTS];
static size_t mark_count;
static uint64_t waiting_at_marks;

/* Before cuInit, each of these calls fails. */
static size_t find_contexts(struct mark found[MAX_CONTEXTS])
{
    static const char *const names[] = {CONTEXT_FUNCTIONS(FUNCTION_NAME) NULL};
    CUcontext current = NULL;
    int devices = 0;
    size_t count = 0;
    if (library_bind(libraries.driver, names, &calls) ||
        calls.cuCtxGetCurrent(&current) != CUDA_SUCCESS ||
        calls.cuDeviceGetCount(&devices) != CUDA_SUCCESS)
        return 0;
    if (current)
        found[count++] = (struct mark){current, NULL};
    for (CUdevice device = 0; device < devices && count < MAX_CONTEXTS; device++) {
        CUcontext primary;
        unsigned flags;
        int active = 0;
        calls.cuDevicePrimaryCtxGetState(device, &flags, &active);
        if (!active || calls.cuDevicePrimaryCtxRetain(&primary, device) != CUDA_SUCCESS)
            continue;
        calls.cuDevicePrimaryCtxRelease_v2(device);
        if (primary != current)
            found[count++] = (struct mark){primary, NULL};
    }
    return count;
}

bool idle_has_contexts(void)
{
    struct mark found[MAX_CONTEXTS];
    return find_contexts(found) > 0;
}

/* What was submitted while launches were not followed has ended, so it can't be waiting. */
static void note_idle(CUcontext handle)
{
    struct context *context = context_find(handle);
    LOCKED;
    waiting_note_synchronized((struct queue){handle, NULL}, waiting_at_marks);
    if (context)
        context->has_unseen_work = false;
}

static void record(struct mark *mark)
{
    LOCKED;
    if (captures_any() ||
        driver.cuEventCreate(&mark->event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS) {
        mark->event = NULL;
    } else if (driver.cuCtxRecordEvent(mark->context, mark->event) != CUDA_SUCCESS) {
        driver.cuEventDestroy_v2(mark->event);
        mark->event = NULL;
    }
}

void idle_mark(void)
{
    idle_forget();
    waiting_at_marks = waiting_mark();
    mark_count = captures_any() ? 0 : find_contexts(marks);
    for (struct mark *mark = marks; mark < marks + mark_count; mark++) {
        if (driver.cuCtxPushCurrent_v2(mark->context) != CUDA_SUCCESS)
            continue;
        if (driver.cuCtxRecordEvent)
            record(mark);
        else if (driver.cuCtxSynchronize() == CUDA_SUCCESS)
            note_idle(mark->context);
        driver.cuCtxPopCurrent_v2(&(CUcontext){0});
    }
}

static bool has_passed(CUevent event)
{
    LOCKED;
    return !captures_any() && driver.cuEventQuery(event) != CUDA_ERROR_NOT_READY;
}

bool idle_wait(double seconds)
{
    double until = clock_seconds() + seconds;
    for (struct mark *mark = marks; mark < marks + mark_count; mark++) {
        if (!mark->event)
            continue;
        while (!has_passed(mark->event)) {
            if (clock_seconds() >= until)
                return false;
            clock_sleep(POLL_SECONDS);
        }
        driver.cuEventDestroy_v2(mark->event);
        mark->event = NULL;
        note_idle(mark->context);
    }
    return true;
}

void idle_forget(void)
{
    for (struct mark *mark = marks; mark < marks + mark_count; mark++) {
        if (mark->event)
            driver.cuEventDestroy_v2(mark->event);
    }
    mark_count = 0;
}
