/*
 * CUPTI returns a buffer from any thread, also from inside a counted launch, so buffers only queue
 * up here. It keeps a buffer until all its kernels have ended, so their size follows the program's
 * pace: that keeps the CSV fresh whether a kernel takes a microsecond or a second.
 */
#include "collector/launches/activity.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "collector/base/clock.h"
#include "collector/base/log.h"

enum {
    SMALLEST_BUFFER = 2048,
    LARGEST_BUFFER = 1 << 19,
    RECORDS_AT_ONCE = 256, /* under the lock, which launches wait for */
};

#define FILLING_SECONDS 0.1

struct buffer {
    struct buffer *next;
    size_t used;
    CUpti_Activity *last_read;
    _Alignas(8) uint8_t records[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer *oldest, **end_of_queue = &oldest;
static atomic_size_t dropped;

static struct {
    enum tracing kernels;
    bool copies, ever_on;
} current;
static _Thread_local bool call_began_with_records;

static size_t next_size(void)
{
    static size_t size = SMALLEST_BUFFER;
    static double last_request = -1;
    pthread_mutex_lock(&lock);
    double now = clock_seconds(), took = now - last_request;
    last_request = now;
    if (took < FILLING_SECONDS / 2 && size < LARGEST_BUFFER)
        size *= 2;
    for (; took > 2 * FILLING_SECONDS && size > SMALLEST_BUFFER; took /= 2)
        size /= 2;
    size_t chosen = size;
    pthread_mutex_unlock(&lock);
    return chosen;
}

static void CUPTIAPI provide(uint8_t **records, size_t *size, size_t *most_records)
{
    *size = next_size();
    *most_records = 0;
    struct buffer *buffer = malloc(sizeof *buffer + *size);
    *records = buffer ? buffer->records : NULL;
}

static void CUPTIAPI receive(CUcontext context, uint32_t stream, uint8_t *records, size_t size,
                             size_t used)
{
    (void)size;
    size_t lost = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(context, stream, &lost) == CUPTI_SUCCESS)
        dropped += lost;
    if (!records)
        return;
    struct buffer *buffer = (struct buffer *)(records - offsetof(struct buffer, records));
    buffer->next = NULL;
    buffer->used = used;
    buffer->last_read = NULL;
    pthread_mutex_lock(&lock);
    *end_of_queue = buffer;
    end_of_queue = &buffer->next;
    pthread_mutex_unlock(&lock);
}

/*
 * CUPTI's worker thread flushes buffers as they fill, and deadlocks with a launch under kernel
 * replay. A period of its own replaces that, so with one that never ends, all flushing is the
 * collector's.
 */
bool activity_start(bool on)
{
    return CALL(cupti, cuptiActivityRegisterCallbacks, provide, receive) &&
           CALL(cupti, cuptiActivityFlushPeriod, INT32_MAX) &&
           (!on || activity_trace_kernels(TRACING_CONCURRENT));
}

bool activity_trace_kernels(enum tracing wanted)
{
    static const CUpti_ActivityKind kinds[] = {
        [TRACING_CONCURRENT] = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
        [TRACING_SERIAL] = CUPTI_ACTIVITY_KIND_KERNEL,
    };
    if (wanted == current.kernels)
        return true;
    if (current.kernels && !CALL(cupti, cuptiActivityDisable, kinds[current.kernels]))
        return false;
    if (wanted && !CALL(cupti, cuptiActivityEnable, kinds[wanted])) {
        if (current.ever_on)
            log_once("CUPTI would not go on with its records, so later launches have no times");
        current.kernels = TRACING_OFF;
        return false;
    }
    current.kernels = wanted;
    current.ever_on = true;
    return true;
}

bool activity_traces_kernels(void)
{
    return current.kernels != TRACING_OFF;
}

void activity_note_call(void)
{
    call_began_with_records = activity_traces_kernels();
}

bool activity_allows_replay(void)
{
    return call_began_with_records;
}

bool activity_trace_copies(bool on)
{
    if (on != current.copies &&
        (on ? CALL(cupti, cuptiActivityEnable, CUPTI_ACTIVITY_KIND_MEMCPY)
            : CALL(cupti, cuptiActivityDisable, CUPTI_ACTIVITY_KIND_MEMCPY)))
        current.copies = on;
    return current.copies == on;
}

void activity_rest(void)
{
    activity_trace_kernels(TRACING_OFF);
    activity_trace_copies(false);
    failure_take();
}

bool activity_flush(bool forced)
{
    return CALL(cupti, cuptiActivityFlushAll, forced ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
}

bool activity_read(void (*take)(const CUpti_Activity *record))
{
    static struct buffer *buffer;
    pthread_mutex_lock(&lock);
    if (!buffer && (buffer = oldest) && !(oldest = buffer->next))
        end_of_queue = &oldest;
    pthread_mutex_unlock(&lock);
    for (int i = 0; buffer && i < RECORDS_AT_ONCE; i++) {
        if (!buffer->used ||
            cupti.cuptiActivityGetNextRecord(buffer->records, buffer->used, &buffer->last_read) !=
                CUPTI_SUCCESS) {
            free(buffer);
            buffer = NULL;
            return true;
        }
        take(buffer->last_read);
    }
    return buffer != NULL;
}

size_t activity_dropped(void)
{
    return dropped;
}
