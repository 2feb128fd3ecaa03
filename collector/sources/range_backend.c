/*
 * Hardware passes use named ranges inside one long Start and Stop. Patched code counts only with
 * automatic ranges and kernel replay, which runs a kernel once if there is one pass. A new
 * configuration reads NaN unless the profiler is disabled and enabled first.
 */
#include "collector/base/libraries.h"
#include "collector/sources/backend.h"
#include "collector/sources/range_api.h"

#ifdef HAVE_RANGE_PROFILER

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RANGE_FUNCTIONS(X)                                                                         \
    X(cuptiProfilerHostInitialize)                                                                 \
    X(cuptiProfilerHostDeinitialize)                                                               \
    X(cuptiProfilerHostConfigAddMetrics)                                                           \
    X(cuptiProfilerHostGetConfigImageSize)                                                         \
    X(cuptiProfilerHostGetConfigImage)                                                             \
    X(cuptiProfilerHostGetNumOfPasses)                                                             \
    X(cuptiProfilerHostEvaluateToGpuValues)                                                        \
    X(cuptiRangeProfilerEnable)                                                                    \
    X(cuptiRangeProfilerDisable)                                                                   \
    X(cuptiRangeProfilerGetCounterDataSize)                                                        \
    X(cuptiRangeProfilerCounterDataImageInitialize)                                                \
    X(cuptiRangeProfilerSetConfig)                                                                 \
    X(cuptiRangeProfilerStart)                                                                     \
    X(cuptiRangeProfilerStop)                                                                      \
    X(cuptiRangeProfilerPushRange)                                                                 \
    X(cuptiRangeProfilerPopRange)                                                                  \
    X(cuptiRangeProfilerDecodeData)                                                                \
    X(cuptiRangeProfilerGetCounterDataInfo)

/* A call whose only parameter is the profiler. */
#define STEP(self, name)                                                                           \
    CALL(api, cuptiRangeProfiler##name,                                                            \
         &(CUpti_RangeProfiler_##name##_Params){                                                   \
             .structSize = CUpti_RangeProfiler_##name##_Params_STRUCT_SIZE,                        \
             .pRangeProfilerObject = (self)->profiler})

static struct {
    RANGE_FUNCTIONS(FUNCTION_POINTER)
} api;

struct host {
    CUpti_Profiler_Host_Object *evaluator;
    char chip[];
};

struct counters {
    struct host *host;
    CUpti_RangeProfiler_Object *profiler;
    CUcontext context;
    const struct metric_set *set;
    enum window_style style;
    size_t capacity, launches;
    bool named_ranges, started;
    uint8_t *image;
    size_t image_size;
};

static bool load(void)
{
    static const char *const names[] = {RANGE_FUNCTIONS(FUNCTION_NAME) NULL};
    return !library_bind(libraries.cupti, names, &api);
}

/* A host object collects metrics for good, so each question gets a new one. */
static CUpti_Profiler_Host_Object *new_object(const char *chip)
{
    PARAMS(CUpti_Profiler_Host_Initialize, start,
           .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip);
    return CALL(api, cuptiProfilerHostInitialize, &start) ? start.pHostObject : NULL;
}

static void free_object(CUpti_Profiler_Host_Object *object)
{
    PARAMS(CUpti_Profiler_Host_Deinitialize, end, .pHostObject = object);
    if (object)
        api.cuptiProfilerHostDeinitialize(&end);
}

static void *host_open(const char *chip)
{
    CUpti_Profiler_Host_Object *evaluator = new_object(chip);
    struct host *host = evaluator ? malloc(sizeof *host + strlen(chip) + 1) : NULL;
    if (host) {
        host->evaluator = evaluator;
        memcpy(host->chip, chip, strlen(chip) + 1);
    }
    return host;
}

static bool host_knows(void *opaque, const char *metric)
{
    const struct host *host = opaque;
    PARAMS(CUpti_Profiler_Host_ConfigAddMetrics, add, .pHostObject = new_object(host->chip),
           .ppMetricNames = &metric, .numMetrics = 1);
    bool known = add.pHostObject && api.cuptiProfilerHostConfigAddMetrics(&add) == CUPTI_SUCCESS;
    free_object(add.pHostObject);
    return known;
}

static bool generate(CUpti_Profiler_Host_Object *object, struct metric_set *set)
{
    PARAMS(CUpti_Profiler_Host_ConfigAddMetrics, add, .pHostObject = object,
           .ppMetricNames = set->names, .numMetrics = set->count);
    PARAMS(CUpti_Profiler_Host_GetConfigImageSize, size, .pHostObject = object);
    if (!CALL(api, cuptiProfilerHostConfigAddMetrics, &add) ||
        !CALL(api, cuptiProfilerHostGetConfigImageSize, &size))
        return false;
    set->image_size = size.configImageSize;
    set->image = malloc(set->image_size);
    PARAMS(CUpti_Profiler_Host_GetConfigImage, image, .pHostObject = object,
           .configImageSize = set->image_size, .pConfigImage = set->image);
    PARAMS(CUpti_Profiler_Host_GetNumOfPasses, passes, .configImageSize = set->image_size,
           .pConfigImage = set->image);
    bool made = set->image && CALL(api, cuptiProfilerHostGetConfigImage, &image) &&
                CALL(api, cuptiProfilerHostGetNumOfPasses, &passes);
    set->hardware_passes = (unsigned)passes.numOfPasses;
    return made;
}

static bool host_configure(void *opaque, struct metric_set *set)
{
    const struct host *host = opaque;
    CUpti_Profiler_Host_Object *object = new_object(host->chip);
    bool made = object && generate(object, set);
    free_object(object);
    return made;
}

static void *create(void *host, const struct metric_set *all)
{
    (void)all;
    struct counters *self = calloc(1, sizeof *self);
    if (self)
        self->host = host;
    return self;
}

static bool stop(struct counters *self)
{
    bool started = self->started;
    self->started = false;
    return !started || (STEP(self, Stop) && STEP(self, DecodeData));
}

static void release(void *counters)
{
    struct counters *self = counters;
    if (!self->profiler)
        return;
    stop(self);
    STEP(self, Disable);
    self->profiler = NULL;
}

static bool empty_image(struct counters *self)
{
    PARAMS(CUpti_RangeProfiler_CounterDataImage_Initialize, image,
           .pRangeProfilerObject = self->profiler, .counterDataSize = self->image_size,
           .pCounterData = self->image);
    return CALL(api, cuptiRangeProfilerCounterDataImageInitialize, &image);
}

static bool enable(struct counters *self)
{
    PARAMS(CUpti_RangeProfiler_Enable, enabling, .ctx = self->context);
    if (!CALL(api, cuptiRangeProfilerEnable, &enabling))
        return false;
    self->profiler = enabling.pRangeProfilerObject;
    PARAMS(CUpti_RangeProfiler_GetCounterDataSize, size, .pRangeProfilerObject = self->profiler,
           .pMetricNames = (const char **)self->set->names, .numMetrics = self->set->count,
           .maxNumOfRanges = self->capacity + 1,
           .maxNumRangeTreeNodes = (uint32_t)self->capacity + 1);
    if (!CALL(api, cuptiRangeProfilerGetCounterDataSize, &size))
        return false;
    free(self->image);
    self->image_size = size.counterDataSize;
    self->image = calloc(1, self->image_size);
    PARAMS(CUpti_RangeProfiler_SetConfig, config, .pRangeProfilerObject = self->profiler,
           .configSize = self->set->image_size, .pConfig = self->set->image,
           .counterDataImageSize = self->image_size, .pCounterDataImage = self->image,
           .range = self->named_ranges ? CUPTI_UserRange : CUPTI_AutoRange,
           .replayMode = self->named_ranges ? CUPTI_UserReplay : CUPTI_KernelReplay,
           .maxRangesPerPass = self->named_ranges ? self->capacity : 1, .numNestingLevels = 1,
           .minNestingLevel = 1, .targetNestingLevel = 1);
    return self->image && empty_image(self) && CALL(api, cuptiRangeProfilerSetConfig, &config);
}

static bool open_window(void *counters, CUcontext context, const struct metric_set *set,
                        enum window_style style, size_t capacity)
{
    struct counters *self = counters;
    if (self->context != context || self->set != set || self->style != style ||
        self->capacity < capacity)
        release(self);
    self->launches = 0;
    if (self->profiler)
        return empty_image(self);
    self->context = context;
    self->set = set;
    self->style = style;
    self->capacity = capacity;
    self->named_ranges = style == WINDOW_IN_PLACE && !set->patches_code;
    return enable(self);
}

static bool begin(void *counters)
{
    struct counters *self = counters;
    if (!self->started && !STEP(self, Start))
        return false;
    self->started = true;
    if (!self->named_ranges)
        return true;
    /* The passes of one set meet in the range of the same name. */
    char name[24];
    snprintf(name, sizeof name, "%zu", self->launches / self->set->hardware_passes);
    PARAMS(CUpti_RangeProfiler_PushRange, push, .pRangeProfilerObject = self->profiler,
           .pRangeName = name);
    return CALL(api, cuptiRangeProfilerPushRange, &push);
}

static bool end(void *counters)
{
    struct counters *self = counters;
    self->launches++;
    if (!self->named_ranges)
        return stop(self);
    return STEP(self, PopRange) && (self->set->hardware_passes == 1 || stop(self));
}

static bool close_window(void *counters, size_t *range_count)
{
    struct counters *self = counters;
    PARAMS(CUpti_RangeProfiler_GetCounterDataInfo, info, .pCounterDataImage = self->image,
           .counterDataImageSize = self->image_size);
    if (!stop(self))
        return false;
    if (self->named_ranges && self->launches < self->set->hardware_passes)
        release(self); /* CUPTI would go on with the next of these passes. */
    else if (!CALL(api, cuptiRangeProfilerGetCounterDataInfo, &info))
        return false;
    *range_count = info.numTotalRanges;
    return true;
}

static bool read_range(void *counters, size_t range, double *values)
{
    struct counters *self = counters;
    PARAMS(CUpti_Profiler_Host_EvaluateToGpuValues, evaluate, .pHostObject = self->host->evaluator,
           .pCounterDataImage = self->image, .counterDataImageSize = self->image_size,
           .rangeIndex = range, .ppMetricNames = (const char **)self->set->names,
           .numMetrics = self->set->count, .pMetricValues = values);
    return CALL(api, cuptiProfilerHostEvaluateToGpuValues, &evaluate);
}

const struct backend range_backend = {
    .name = "range",
    .load = load,
    .host_open = host_open,
    .host_knows = host_knows,
    .host_configure = host_configure,
    .create = create,
    .open = open_window,
    .begin = begin,
    .end = end,
    .close = close_window,
    .read = read_range,
    .release = release,
};

#else

static bool load(void)
{
    return false;
}

const struct backend range_backend = {.name = "range", .load = load};

#endif
