#include "collector/program/waiting.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "collector/base/clock.h"
#include "collector/program/captures.h"
#include "collector/thresholds.h"

/* From this many on, a queue's watches are merged. */
#define CROWD 16
#define SHORTEST_WAIT_SECONDS 0.02
#define LONGEST_WAIT_SECONDS 0.5
#define REST_PER_WAIT 10

struct watch {
    struct watch *next;
    struct queue queue;
    pthread_t thread;
    CUevent event; /* behind the watched work; NULL where its end is unknown */
    struct kernel *kernel;
    bool in_company, polls_host;
};

static struct watch *watches;
static size_t watch_count;
static atomic_bool concurrency;
/* When the latest watch without an event was made, on a count of such watches; 0 if none is open.
 */
static _Atomic uint64_t latest_unknown;

static bool same_queue(const struct watch *watch, struct queue queue)
{
    return watch->queue.context == queue.context && watch->queue.stream == queue.stream &&
           (queue.stream != CU_STREAM_PER_THREAD || pthread_equal(watch->thread, pthread_self()));
}

static void judge(struct kernel *kernel, bool in_company)
{
    ++*(in_company ? &kernel->ended_in_company : &kernel->ended_alone);
    unsigned needed = kernel->ended_in_company
                          ? ENDINGS_ALONE_AMONG_OTHERS + kernel->ended_in_company
                          : ENDINGS_ALONE;
    if (kernel->waiting == WAITS_UNPROVEN && kernel->ended_alone >= needed)
        kernel->waiting = WAITS_NEVER;
}

static void drop(struct watch **link)
{
    struct watch *watch = *link;
    *link = watch->next;
    watch_count--;
    free(watch);
}

static bool close_if_ended(struct watch **link)
{
    const struct watch *watch = *link;
    if (!watch->event || captures_any() ||
        driver.cuEventQuery(watch->event) == CUDA_ERROR_NOT_READY)
        return false;
    if (watch->kernel)
        judge(watch->kernel, watch->in_company);
    driver.cuEventDestroy_v2(watch->event);
    drop(link);
    return true;
}

bool waiting_clear(void)
{
    for (struct watch **link = &watches; *link;)
        link = close_if_ended(link) ? link : &(*link)->next;
    return !watches;
}

static void note_unknown(void)
{
    static uint64_t count;
    latest_unknown = ++count;
}

/* A watch without a stream is for its whole context. */
static bool is_recorded(const struct watch *watch)
{
    struct queue queue = watch->queue;
    return queue.stream ? driver.cuEventRecord(watch->event, queue.stream) == CUDA_SUCCESS
                        : driver.cuCtxRecordEvent(queue.context, watch->event) == CUDA_SUCCESS;
}

static bool can_record(const struct watch *watch, struct queue queue)
{
    return same_queue(watch, queue) || (!watch->queue.stream && driver.cuCtxRecordEvent &&
                                        watch->queue.context == queue.context);
}

static void record_event(struct watch *watch)
{
    if (!watch->event &&
        driver.cuEventCreate(&watch->event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
        watch->event = NULL;
    if (watch->event && is_recorded(watch))
        return;
    if (watch->event)
        driver.cuEventDestroy_v2(watch->event);
    *watch = (struct watch){.next = watch->next, .queue = watch->queue, .thread = watch->thread};
    note_unknown();
}

static struct watch *add(struct queue queue, struct kernel *kernel)
{
    struct watch *watch = malloc(sizeof *watch);
    if (watch) {
        *watch = (struct watch){watches, queue, pthread_self(), NULL, kernel, false, false};
        watches = watch;
        watch_count++;
    }
    return watch;
}

void waiting_watch(struct queue queue, struct kernel *kernel)
{
    bool polls_host = kernel && kernel->polls_host;
    if (kernel && kernel->waiting != WAITS_UNPROVEN)
        kernel = NULL;
    bool crowded = watch_count >= CROWD && !waiting_clear() && watch_count >= CROWD;
    /* A watch that has nothing to tell about its kernel can stand for later work too. */
    struct watch *watch = watches;
    while (watch && !(same_queue(watch, queue) && (crowded || (!kernel && !watch->kernel))))
        watch = watch->next;
    if (watch || (watch = add(queue, kernel))) {
        record_event(watch);
        watch->polls_host = polls_host;
    }
}

void waiting_watch_context(CUcontext context)
{
    struct queue whole = {context, NULL};
    struct watch **link = &watches;
    while (*link && !same_queue(*link, whole))
        link = &(*link)->next;
    if (*link && (*link)->event)
        driver.cuEventDestroy_v2((*link)->event);
    if (*link)
        drop(link);
    add(whole, NULL);
    note_unknown();
}

void waiting_note_submission(struct queue queue)
{
    for (struct watch **link = &watches, *watch; (watch = *link);) {
        bool ordered =
            same_queue(watch, queue) || (!concurrency && (queue.stream == CU_STREAM_LEGACY ||
                                                          watch->queue.stream == CU_STREAM_LEGACY));
        if (!watch->event && can_record(watch, queue) && !captures_any())
            record_event(watch);
        if (watch->kernel && !watch->in_company && !ordered) {
            if (close_if_ended(link))
                continue;
            watch->in_company = true;
        }
        link = &watch->next;
    }
}

uint64_t waiting_mark(void)
{
    return latest_unknown;
}

void waiting_note_synchronized(struct queue queue, uint64_t mark)
{
    if (mark != latest_unknown)
        return;
    bool any_left = false;
    for (struct watch **link = &watches, *watch; (watch = *link);) {
        bool covered = queue.stream
                           ? same_queue(watch, queue)
                           : !watch->queue.context || watch->queue.context == queue.context;
        any_left |= !watch->event && !covered;
        if (!watch->event && covered)
            drop(link);
        else
            link = &watch->next;
    }
    latest_unknown = any_left ? mark : 0;
}

void waiting_note_concurrency(void)
{
    concurrency = true;
}

void waiting_forget(CUcontext context)
{
    for (struct watch **link = &watches; *link;) {
        if (!context || (*link)->queue.context == context)
            drop(link);
        else
            link = &(*link)->next;
    }
    if (!context) {
        concurrency = true;
        add((struct queue){0}, NULL);
        note_unknown();
    }
}

/* In the legacy stream of a program with no other kind, nothing later could have answered it. */
bool waiting_threatens(struct queue queue, struct kernel *kernel)
{
    if (kernel->waiting == WAITS_UNPROVEN)
        waiting_clear();
    if (kernel->waiting == WAITS_UNPROVEN)
        return concurrency || queue.stream != CU_STREAM_LEGACY;
    return kernel->waiting == WAITS_ON_OTHERS;
}

/* A host that runs ahead of its GPU would otherwise never find it clear. But a kernel that polls
 * the host's memory may well be waiting for this thread. */
bool waiting_clear_soon(void)
{
    static double patience = SHORTEST_WAIT_SECONDS, rest_until;
    double start = clock_seconds();
    bool waits_for_us = false;
    for (const struct watch *watch = watches; watch; watch = watch->next)
        waits_for_us |= watch->polls_host;
    if (start < rest_until || waits_for_us)
        return waiting_clear();
    while (!waiting_clear()) {
        if (clock_seconds() > start + patience) {
            rest_until = start + REST_PER_WAIT * patience;
            patience *= patience < LONGEST_WAIT_SECONDS ? 2 : 1;
            return false;
        }
        clock_sleep(50e-6);
    }
    return true;
}
