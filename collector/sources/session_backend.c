/*
 * A session has automatic ranges, and profiling is enabled only around the chosen launches. Within
 * a session the configuration changes for free, with one exception: cuptiProfilerEndSession crashes
 * if a hardware pass followed one that patched code. That order gets a new session.
 */
#include <stdlib.h>

#include "collector/base/libraries.h"
#include "collector/sources/session_host.h"

#define SESSION_FUNCTIONS(X)                                                                       \
    X(cuptiProfilerCounterDataImageCalculateSize)                                                  \
    X(cuptiProfilerCounterDataImageInitialize)                                                     \
    X(cuptiProfilerCounterDataImageCalculateScratchBufferSize)                                     \
    X(cuptiProfilerCounterDataImageInitializeScratchBuffer)                                        \
    X(cuptiProfilerBeginSession)                                                                   \
    X(cuptiProfilerEndSession)                                                                     \
    X(cuptiProfilerSetConfig)                                                                      \
    X(cuptiProfilerUnsetConfig)                                                                    \
    X(cuptiProfilerBeginPass)                                                                      \
    X(cuptiProfilerEndPass)                                                                        \
    X(cuptiProfilerEnableProfiling)                                                                \
    X(cuptiProfilerDisableProfiling)                                                               \
    X(cuptiProfilerFlushCounterData)

#define RANGE_NAME_LENGTH 16
#define LEAST_REPLAY_CAPACITY 128

/* A call whose only parameter is the context. */
#define STEP(self, name)                                                                           \
    CALL(api, cuptiProfiler##name,                                                                 \
         &(CUpti_Profiler_##name##_Params){                                                        \
             .structSize = CUpti_Profiler_##name##_Params_STRUCT_SIZE, .ctx = (self)->context})

static struct {
    SESSION_FUNCTIONS(FUNCTION_POINTER)
} api;

struct session {
    void *host;
    struct buffer prefix, image, scratch;
    CUcontext context; /* NULL between sessions */
    enum window_style style;
    size_t capacity;
    bool patched;
    const struct metric_set *set;
    bool configured, in_pass, enabled;
    unsigned passes_done;
};

static bool load(void)
{
    static const char *const names[] = {SESSION_FUNCTIONS(FUNCTION_NAME) NULL};
    return !library_bind(libraries.cupti, names, &api) && session_host_load();
}

static void *create(void *host, const struct metric_set *all)
{
    struct session *self = calloc(1, sizeof *self);
    if (self && session_host_prefix(host, all, &self->prefix)) {
        self->host = host;
        return self;
    }
    if (self)
        free(self->prefix.data);
    free(self);
    return NULL;
}

static bool resize(struct buffer *buffer, size_t size)
{
    if (buffer->size != size) {
        free(buffer->data);
        buffer->data = calloc(1, size);
        buffer->size = buffer->data ? size : 0;
    }
    return buffer->data != NULL;
}

/* The buffers keep their place while the capacity stays, as a running session needs them to. */
static bool empty_image(struct session *self)
{
    CUpti_Profiler_CounterDataImageOptions options = {
        .structSize = CUpti_Profiler_CounterDataImageOptions_STRUCT_SIZE,
        .pCounterDataPrefix = self->prefix.data,
        .counterDataPrefixSize = self->prefix.size,
        .maxNumRanges = (uint32_t)self->capacity + 1, /* so that one range too many shows */
        .maxNumRangeTreeNodes = (uint32_t)self->capacity + 1,
        .maxRangeNameLength = RANGE_NAME_LENGTH,
    };
    PARAMS(CUpti_Profiler_CounterDataImage_CalculateSize, size,
           .sizeofCounterDataImageOptions = options.structSize, .pOptions = &options);
    if (!CALL(api, cuptiProfilerCounterDataImageCalculateSize, &size) ||
        !resize(&self->image, size.counterDataImageSize))
        return false;
    PARAMS(CUpti_Profiler_CounterDataImage_Initialize, image,
           .sizeofCounterDataImageOptions = options.structSize, .pOptions = &options,
           .counterDataImageSize = self->image.size, .pCounterDataImage = self->image.data);
    PARAMS(CUpti_Profiler_CounterDataImage_CalculateScratchBufferSize, scratch_size,
           .counterDataImageSize = self->image.size, .pCounterDataImage = self->image.data);
    if (!CALL(api, cuptiProfilerCounterDataImageInitialize, &image) ||
        !CALL(api, cuptiProfilerCounterDataImageCalculateScratchBufferSize, &scratch_size) ||
        !resize(&self->scratch, scratch_size.counterDataScratchBufferSize))
        return false;
    PARAMS(CUpti_Profiler_CounterDataImage_InitializeScratchBuffer, scratch,
           .counterDataImageSize = self->image.size, .pCounterDataImage = self->image.data,
           .counterDataScratchBufferSize = self->scratch.size,
           .pCounterDataScratchBuffer = self->scratch.data);
    return CALL(api, cuptiProfilerCounterDataImageInitializeScratchBuffer, &scratch);
}

static bool end_pass(struct session *self)
{
    if (!self->in_pass)
        return true;
    self->in_pass = false;
    self->passes_done++;
    return STEP(self, EndPass) && STEP(self, FlushCounterData);
}

static bool unset_config(struct session *self)
{
    bool configured = self->configured;
    self->configured = false;
    return !configured || STEP(self, UnsetConfig);
}

static void release(void *counters)
{
    struct session *self = counters;
    if (!self->context)
        return;
    if (self->enabled)
        STEP(self, DisableProfiling);
    end_pass(self);
    unset_config(self);
    STEP(self, EndSession);
    self->context = NULL;
    self->enabled = self->patched = false;
}

static bool begin_session(struct session *self, CUcontext context)
{
    bool replays = self->style == WINDOW_REPLAY;
    PARAMS(CUpti_Profiler_BeginSession, begin, .ctx = context,
           .counterDataImageSize = self->image.size, .pCounterDataImage = self->image.data,
           .counterDataScratchBufferSize = self->scratch.size,
           .pCounterDataScratchBuffer = self->scratch.data, .range = CUPTI_AutoRange,
           .replayMode = replays ? CUPTI_KernelReplay : CUPTI_UserReplay,
           .maxRangesPerPass = replays ? 1 : self->capacity + 1,
           .maxLaunchesPerPass = replays ? 1 : self->capacity + 1);
    if (!CALL(api, cuptiProfilerBeginSession, &begin))
        return false;
    self->context = context;
    return true;
}

static bool open_window(void *counters, CUcontext context, const struct metric_set *set,
                        enum window_style style, size_t capacity)
{
    struct session *self = counters;
    /* Patched code reads 0 under user replay. With one pass, kernel replay runs a kernel once. */
    if (set->patches_code)
        style = WINDOW_REPLAY;
    /* Such a session's capacity costs nothing, and growing it would take a new one. */
    if (style == WINDOW_REPLAY && capacity < LEAST_REPLAY_CAPACITY)
        capacity = LEAST_REPLAY_CAPACITY;
    if (self->context != context || self->style != style || self->capacity < capacity ||
        (self->patched && !set->patches_code))
        release(self);
    if (!self->context) {
        self->style = style;
        self->capacity = capacity;
    }
    if (!empty_image(self) || (!self->context && !begin_session(self, context)))
        return false;
    PARAMS(CUpti_Profiler_SetConfig, config, .ctx = context, .pConfig = set->image,
           .configSize = set->image_size, .minNestingLevel = 1, .numNestingLevels = 1,
           .targetNestingLevel = 1);
    self->set = set;
    self->passes_done = 0;
    self->patched |= set->patches_code;
    self->configured = CALL(api, cuptiProfilerSetConfig, &config);
    return self->configured;
}

static bool begin(void *counters)
{
    struct session *self = counters;
    if (self->style == WINDOW_IN_PLACE && !self->in_pass) {
        if (!STEP(self, BeginPass))
            return false;
        self->in_pass = true;
    }
    self->enabled = STEP(self, EnableProfiling);
    return self->enabled;
}

static bool end(void *counters)
{
    struct session *self = counters;
    self->enabled = false;
    return STEP(self, DisableProfiling) && (self->set->hardware_passes == 1 || end_pass(self));
}

static bool close_window(void *counters, size_t *range_count)
{
    struct session *self = counters;
    if (!end_pass(self) || !unset_config(self))
        return false;
    if (self->style == WINDOW_IN_PLACE && self->passes_done < self->set->hardware_passes) {
        release(self); /* CUPTI would go on with the next of these passes. */
        *range_count = 0;
        return true;
    }
    return session_host_range_count(self->host, self->image, range_count);
}

static bool read_range(void *counters, size_t range, double *values)
{
    struct session *self = counters;
    return session_host_evaluate(self->host, self->set, self->image, range, values);
}

const struct backend session_backend = {
    .name = "session",
    .load = load,
    .host_open = session_host_open,
    .host_knows = session_host_knows,
    .host_configure = session_host_configure,
    .create = create,
    .open = open_window,
    .begin = begin,
    .end = end,
    .close = close_window,
    .read = read_range,
    .release = release,
};
