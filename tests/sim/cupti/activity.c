/* A record takes its place in a buffer when its work is submitted, and its times when that ends. */
#include <stdatomic.h>
#include <stdlib.h>

#include "tests/sim/cupti/parts.h"

struct record {
    union {
        CUpti_ActivityKernel9 kernel;
        CUpti_ActivityMemcpy5 copy;
    };
    struct buffer *buffer;
    bool without_times;
};

struct buffer {
    struct buffer *next;
    struct record *records;
    size_t size, count, unfinished;
    uint64_t last_end;
};

static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static CUpti_ActivityKind kernel_kind; /* or 0 */
static bool copies_enabled;
static struct buffer *buffers, *filling;
static atomic_size_t lost;
static unsigned drop_every;
static size_t pool_left; /* records, once one that never completes has ended the pool's reuse */
static bool pool_stuck;
static _Thread_local uint32_t call_without_records;
static size_t unread; /* buffers that the tool has, and flushes that are under way */

static struct record *new_record(void)
{
    static unsigned made;
    if (drop_every && ++made % drop_every == 0)
        return NULL;
    if (!filling || (filling->count + 1) * sizeof(struct record) > filling->size) {
        uint8_t *bytes;
        size_t size, most_records;
        request(&bytes, &size, &most_records);
        if ((uintptr_t)bytes % 8 || size < sizeof(struct record))
            crash("an activity buffer is misaligned or too small");
        filling = allocate(sizeof *filling);
        *filling = (struct buffer){.records = (struct record *)bytes, .size = size};
        struct buffer **end = &buffers;
        while (*end)
            end = &(*end)->next;
        *end = filling;
    }
    filling->unfinished++;
    filling->records[filling->count].buffer = filling;
    return &filling->records[filling->count++];
}

static void lengthen_last_record(uint64_t node)
{
    struct record *last = NULL;
    for (struct buffer *buffer = buffers; buffer; buffer = buffer->next) {
        for (struct record *record = buffer->records; record < buffer->records + buffer->count;
             record++) {
            if (record->kernel.kind != CUPTI_ACTIVITY_KIND_MEMCPY &&
                record->kernel.graphNodeId == node)
                last = record;
        }
    }
    if (last)
        last->kernel.end = sim_timestamp();
}

bool activity_is_on(void)
{
    return kernel_kind != 0;
}

void *activity_submitted(const struct activity *activity)
{
    if (activity->node && !kernel_kind)
        lengthen_last_record(activity->node);
    if (!request || !(activity->symbol ? kernel_kind != 0 : copies_enabled) ||
        (call_without_records && activity->correlation == call_without_records))
        return NULL;
    bool pool_empty = pool_stuck && !pool_left;
    pool_left -= pool_stuck && pool_left;
    if (pool_empty && activity->node)
        return NULL;
    log_event("recorded", activity->symbol ? activity->symbol : "a copy");
    struct record *record = new_record();
    if (record)
        record->without_times = pool_empty;
    const struct geometry *shape = &activity->geometry;
    if (!record)
        lost++;
    else if (!activity->symbol)
        record->copy = (CUpti_ActivityMemcpy5){.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                               .deviceId = (uint32_t)activity->ordinal,
                                               .streamId = activity->stream,
                                               .correlationId = activity->correlation};
    else
        record->kernel = (CUpti_ActivityKernel9){
            .kind = kernel_kind,
            .name = activity->symbol,
            .deviceId = (uint32_t)activity->ordinal,
            .streamId = activity->stream,
            .correlationId = activity->correlation,
            .graphNodeId = activity->node,
            .gridX = (int32_t)shape->grid[0],
            .gridY = (int32_t)shape->grid[1],
            .gridZ = (int32_t)shape->grid[2],
            .blockX = (int32_t)shape->block[0],
            .blockY = (int32_t)shape->block[1],
            .blockZ = (int32_t)shape->block[2],
            .clusterX = shape->cluster,
            .clusterY = shape->cluster > 0,
            .clusterZ = shape->cluster > 0,
            .dynamicSharedMemory = (int32_t)shape->shared_bytes,
        };
    return record;
}

bool activity_is_serial(void)
{
    return kernel_kind == CUPTI_ACTIVITY_KIND_KERNEL;
}

void activity_ended(void *record, uint64_t start, uint64_t end)
{
    struct record *ended = record;
    if (end > start)
        ended->buffer->unfinished--;
    else
        pool_stuck = true;
    ended->buffer->last_end = end > ended->buffer->last_end ? end : ended->buffer->last_end;
    if (ended->without_times)
        return;
    if (ended->kernel.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        ended->copy.start = start;
        ended->copy.end = end;
    } else {
        ended->kernel.start = start;
        ended->kernel.end = end;
    }
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    MAY_FAIL();
    LOCKED;
    request = funcBufferRequested;
    complete = funcBufferCompleted;
    drop_every = (unsigned)knob_number("SIM_DROP_EVERY", 0);
    pool_left = (size_t)knob_number("SIM_POOL", 25e6);
    pool_stuck = knob_is("SIM_POOL_STUCK", "1");
    return CUPTI_SUCCESS;
}

static CUptiResult set_enabled(CUpti_ActivityKind kind, bool enabled)
{
    LOCKED;
    if (kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        copies_enabled = enabled;
    else if ((kind != CUPTI_ACTIVITY_KIND_KERNEL &&
              kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) ||
             (kernel_kind && kernel_kind != kind))
        return CUPTI_ERROR_NOT_COMPATIBLE;
    else
        kernel_kind = enabled ? kind : 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    MAY_FAIL();
    return set_enabled(kind, true);
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    MAY_FAIL();
    if (kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        call_without_records = latest_correlation;
    return set_enabled(kind, false);
}

static struct buffer *take_buffer(bool forced)
{
    LOCKED;
    struct buffer **link = &buffers;
    while (*link && ((*link)->unfinished || !sim_has_passed((*link)->last_end)) && !forced)
        link = &(*link)->next;
    struct buffer *taken = *link;
    if (taken)
        *link = taken->next;
    unread += taken != NULL;
    if (taken == filling)
        filling = NULL;
    return taken;
}

/* Returns the number of buffers. */
static size_t begin_flush(void)
{
    LOCKED;
    if (profiler_is_replaying())
        hang("activity records were flushed during a counted launch");

    unread++;
    size_t count = 0;
    for (const struct buffer *buffer = buffers; buffer; buffer = buffer->next)
        count++;
    return count;
}

static void finish_reading(void)
{
    LOCKED;
    if (--unread == 0)
        sim_note_flush();
}

static _Atomic uint32_t flush_period_ms;

CUptiResult cuptiActivityFlushPeriod(uint32_t time)
{
    MAY_FAIL();
    flush_period_ms = time;
    return CUPTI_SUCCESS;
}

/* The real worker thread wakes now and then; here it wakes at the worst moment. */
void activity_note_replay(void)
{
    if (buffers && flush_period_ms < 1000000000)
        hang("CUPTI's worker thread flushed records during a counted launch");
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    MAY_FAIL();
    for (size_t left = begin_flush(); left > 0; left--) {
        struct buffer *buffer = take_buffer(flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
        if (buffer)
            complete(NULL, 0, (uint8_t *)buffer->records, buffer->size,
                     buffer->count * sizeof(struct record));
        free(buffer);
    }
    finish_reading();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(struct record) : buffer;
    if (next >= buffer + validBufferSizeBytes) {
        finish_reading();
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    }
    *record = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped)
{
    MAY_FAIL();
    *dropped = context || streamId ? 0 : atomic_exchange(&lost, 0);
    return CUPTI_SUCCESS;
}
