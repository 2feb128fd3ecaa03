#include "collector/program/waiting.h"

#include <pthread.h>

#include "collector/base/clock.h"
#include "collector/program/calls.h"

enum {
    MAX_WATCHES = 128,
    /* One is not enough: programs warm a waiting kernel up with its flag already set. */
    ENDINGS_ALONE = 4,
    ENDINGS_ALONE_AMONG_OTHERS = 16,
};

#define SHORTEST_WAIT_SECONDS 0.02
#define LONGEST_WAIT_SECONDS 0.5
#define REST_PER_WAIT 10

/* An event behind the watched work. It outlives the watch, for the next one in its context. */
struct watch {
    struct queue queue;
    pthread_t thread;
    CUevent event;
    struct function *function;
    bool in_company;
};

static struct watch watches[MAX_WATCHES]; /* the open ones first */
static size_t open_count;
static bool concurrency, lost_track;

static bool same_queue(const struct watch *watch, struct queue queue)
{
    return watch->queue.context == queue.context && watch->queue.stream == queue.stream &&
           (queue.stream != CU_STREAM_PER_THREAD || pthread_equal(watch->thread, pthread_self()));
}

static void judge(struct function *function, bool in_company)
{
    ++*(in_company ? &function->ended_in_company : &function->ended_alone);
    unsigned needed = function->ended_in_company
                          ? ENDINGS_ALONE_AMONG_OTHERS + function->ended_in_company
                          : ENDINGS_ALONE;
    if (function->waiting == WAITS_UNPROVEN && function->ended_alone >= needed)
        function->waiting = WAITS_NEVER;
}

static void close_watch(size_t index)
{
    struct watch closed = watches[index];
    watches[index] = watches[--open_count];
    watches[open_count] = closed;
}

static bool close_if_ended(size_t index)
{
    const struct watch *watch = &watches[index];
    if (captures_any() || driver.cuEventQuery(watch->event) == CUDA_ERROR_NOT_READY)
        return false;
    if (watch->function)
        judge(watch->function, watch->in_company);
    close_watch(index);
    return true;
}

bool waiting_clear(void)
{
    for (size_t i = open_count; i-- > 0;)
        close_if_ended(i);
    return open_count == 0 && !lost_track;
}

/* A watch of this queue that has nothing to tell about its kernel can stand for later work too. */
static struct watch *find_shared(struct queue queue, bool at_any_price)
{
    for (size_t i = 0; i < open_count; i++) {
        if (same_queue(&watches[i], queue) && (at_any_price || !watches[i].function))
            return &watches[i];
    }
    return NULL;
}

static struct watch *open_watch(struct queue queue, struct function *function)
{
    size_t spare = open_count;
    while (spare < MAX_WATCHES && watches[spare].queue.context != queue.context)
        spare++;
    for (size_t i = open_count; spare == MAX_WATCHES && i < MAX_WATCHES; i++) {
        if (!watches[i].queue.context &&
            driver.cuEventCreate(&watches[i].event, CU_EVENT_DISABLE_TIMING) == CUDA_SUCCESS)
            spare = i;
    }
    if (spare == MAX_WATCHES)
        return NULL;
    CUevent event = watches[spare].event;
    watches[spare] = watches[open_count];
    watches[open_count] = (struct watch){queue, pthread_self(), event, function, false};
    return &watches[open_count++];
}

void waiting_watch(struct queue queue, struct function *function)
{
    if (function && function->waiting != WAITS_UNPROVEN)
        function = NULL;
    if (open_count >= MAX_WATCHES / 8)
        waiting_clear();
    bool crowded = open_count >= MAX_WATCHES / 8;
    struct watch *watch = !function || crowded ? find_shared(queue, crowded) : NULL;
    if (!watch)
        watch = open_watch(queue, function);
    if (!watch || driver.cuEventRecord(watch->event, queue.stream) != CUDA_SUCCESS)
        lost_track = true;
}

void waiting_note_submission(struct queue queue)
{
    for (size_t i = open_count; i-- > 0;) {
        struct watch *watch = &watches[i];
        bool ordered =
            same_queue(watch, queue) || (!concurrency && (queue.stream == CU_STREAM_LEGACY ||
                                                          watch->queue.stream == CU_STREAM_LEGACY));
        if (watch->function && !watch->in_company && !ordered && !close_if_ended(i))
            watch->in_company = true;
    }
}

void waiting_note_concurrency(void)
{
    concurrency = true;
}

void waiting_forget_context(CUcontext context)
{
    for (size_t i = open_count; i-- > 0;) {
        if (watches[i].queue.context == context)
            close_watch(i);
    }
    for (size_t i = open_count; i < MAX_WATCHES; i++) {
        if (watches[i].queue.context == context)
            watches[i] = (struct watch){0};
    }
}

bool waiting_can_be_overtaken(struct queue queue)
{
    return concurrency || queue.stream != CU_STREAM_LEGACY;
}

/* A host that runs ahead of its GPU would otherwise never find it clear. */
bool waiting_clear_soon(struct queue queue, bool insist)
{
    static double patience = SHORTEST_WAIT_SECONDS, rest_until;
    if (waiting_clear())
        return true;
    double start = clock_seconds();
    if (lost_track || start < rest_until || !(insist || find_shared(queue, true)))
        return false;
    while (clock_seconds() < start + patience) {
        clock_sleep(50e-6);
        if (waiting_clear())
            return true;
    }
    rest_until = start + REST_PER_WAIT * patience;
    if (patience < LONGEST_WAIT_SECONDS)
        patience *= 2;
    return false;
}
