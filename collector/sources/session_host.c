#include "collector/sources/session_host.h"

#include <stdlib.h>
#include <string.h>

#include <nvperf_cuda_host.h>
#include <nvperf_host.h>
#include <nvperf_target.h>

#include "collector/base/libraries.h"

#define NVPW_FUNCTIONS(X)                                                                          \
    X(NVPW_InitializeHost)                                                                         \
    X(NVPW_CUDA_MetricsEvaluator_CalculateScratchBufferSize)                                       \
    X(NVPW_CUDA_MetricsEvaluator_Initialize)                                                       \
    X(NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest)                                  \
    X(NVPW_MetricsEvaluator_GetMetricRawDependencies)                                              \
    X(NVPW_MetricsEvaluator_SetDeviceAttributes)                                                   \
    X(NVPW_MetricsEvaluator_EvaluateToGpuValues)                                                   \
    X(NVPW_CUDA_RawMetricsConfig_Create_V2)                                                        \
    X(NVPW_RawMetricsConfig_BeginPassGroup)                                                        \
    X(NVPW_RawMetricsConfig_AddMetrics)                                                            \
    X(NVPW_RawMetricsConfig_EndPassGroup)                                                          \
    X(NVPW_RawMetricsConfig_GenerateConfigImage)                                                   \
    X(NVPW_RawMetricsConfig_GetConfigImage)                                                        \
    X(NVPW_RawMetricsConfig_GetNumPasses_V2)                                                       \
    X(NVPW_RawMetricsConfig_Destroy)                                                               \
    X(NVPW_CUDA_CounterDataBuilder_Create)                                                         \
    X(NVPW_CounterDataBuilder_AddMetrics)                                                          \
    X(NVPW_CounterDataBuilder_GetCounterDataPrefix)                                                \
    X(NVPW_CounterDataBuilder_Destroy)                                                             \
    X(NVPW_CounterData_GetNumRanges)

#define MAX_COUNTERS 2048

static struct {
    NVPW_FUNCTIONS(FUNCTION_POINTER)
} nvpw;

struct host {
    char *chip;
    NVPW_MetricsEvaluator *evaluator;
    /* The hardware counters behind the set being worked on. */
    NVPA_RawMetricRequest counters[MAX_COUNTERS];
    size_t counter_count;
    uint8_t scratch[];
};

bool session_host_load(void)
{
    static const char *const names[] = {NVPW_FUNCTIONS(FUNCTION_NAME) NULL};
    return libraries.nvperf && !library_bind(libraries.nvperf, names, &nvpw);
}

void *session_host_open(const char *chip)
{
    PARAMS(NVPW_InitializeHost, start);
    PARAMS(NVPW_CUDA_MetricsEvaluator_CalculateScratchBufferSize, size, .pChipName = chip);
    if (!CALL(nvpw, NVPW_InitializeHost, &start) ||
        !CALL(nvpw, NVPW_CUDA_MetricsEvaluator_CalculateScratchBufferSize, &size))
        return NULL;
    struct host *host = calloc(1, sizeof *host + size.scratchBufferSize);
    if (!host)
        return NULL;
    host->chip = strdup(chip);
    PARAMS(NVPW_CUDA_MetricsEvaluator_Initialize, evaluator, .pScratchBuffer = host->scratch,
           .scratchBufferSize = size.scratchBufferSize, .pChipName = chip);
    if (!host->chip || !CALL(nvpw, NVPW_CUDA_MetricsEvaluator_Initialize, &evaluator)) {
        free(host->chip);
        free(host);
        return NULL;
    }
    host->evaluator = evaluator.pMetricsEvaluator;
    return host;
}

static bool look_up(const struct host *host, const char *metric, NVPW_MetricEvalRequest *request)
{
    PARAMS(NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest, convert,
           .pMetricsEvaluator = host->evaluator, .pMetricName = metric,
           .pMetricEvalRequest = request,
           .metricEvalRequestStructSize = NVPW_MetricEvalRequest_STRUCT_SIZE);
    return nvpw.NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest(&convert) ==
           NVPA_STATUS_SUCCESS;
}

bool session_host_knows(void *host, const char *metric)
{
    NVPW_MetricEvalRequest request;
    return look_up(host, metric, &request);
}

/* A value for each unit of the chip makes an image 400 times larger. Only extremes need that. */
static bool needs_instances(const char *metric)
{
    return strstr(metric, ".max") || strstr(metric, ".min");
}

static bool add_counters(struct host *host, const char *metric)
{
    NVPW_MetricEvalRequest request;
    const char *names[MAX_COUNTERS];
    PARAMS(NVPW_MetricsEvaluator_GetMetricRawDependencies, find,
           .pMetricsEvaluator = host->evaluator, .pMetricEvalRequests = &request,
           .numMetricEvalRequests = 1,
           .metricEvalRequestStructSize = NVPW_MetricEvalRequest_STRUCT_SIZE,
           .metricEvalRequestStrideSize = sizeof request);
    if (!look_up(host, metric, &request) ||
        !CALL(nvpw, NVPW_MetricsEvaluator_GetMetricRawDependencies, &find) ||
        find.numRawDependencies > MAX_COUNTERS - host->counter_count)
        return false;
    find.ppRawDependencies = names;
    if (!CALL(nvpw, NVPW_MetricsEvaluator_GetMetricRawDependencies, &find))
        return false;
    for (size_t i = 0; i < find.numRawDependencies; i++) {
        host->counters[host->counter_count++] = (NVPA_RawMetricRequest){
            .structSize = NVPA_RAW_METRIC_REQUEST_STRUCT_SIZE,
            .pMetricName = names[i],
            .isolated = true,
            .keepInstances = needs_instances(metric),
        };
    }
    return true;
}

static bool list_counters(struct host *host, const struct metric_set *set)
{
    host->counter_count = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (!add_counters(host, set->names[i]))
            return false;
    }
    return true;
}

static bool generate(const struct host *host, NVPA_RawMetricsConfig *config, struct metric_set *set)
{
    PARAMS(NVPW_RawMetricsConfig_BeginPassGroup, begin, .pRawMetricsConfig = config);
    PARAMS(NVPW_RawMetricsConfig_AddMetrics, add, .pRawMetricsConfig = config,
           .pRawMetricRequests = host->counters, .numMetricRequests = host->counter_count);
    PARAMS(NVPW_RawMetricsConfig_EndPassGroup, end, .pRawMetricsConfig = config);
    PARAMS(NVPW_RawMetricsConfig_GenerateConfigImage, make, .pRawMetricsConfig = config);
    PARAMS(NVPW_RawMetricsConfig_GetNumPasses_V2, passes, .pRawMetricsConfig = config);
    PARAMS(NVPW_RawMetricsConfig_GetConfigImage, image, .pRawMetricsConfig = config);
    if (!CALL(nvpw, NVPW_RawMetricsConfig_BeginPassGroup, &begin) ||
        !CALL(nvpw, NVPW_RawMetricsConfig_AddMetrics, &add) ||
        !CALL(nvpw, NVPW_RawMetricsConfig_EndPassGroup, &end) ||
        !CALL(nvpw, NVPW_RawMetricsConfig_GenerateConfigImage, &make) ||
        !CALL(nvpw, NVPW_RawMetricsConfig_GetNumPasses_V2, &passes) ||
        !CALL(nvpw, NVPW_RawMetricsConfig_GetConfigImage, &image))
        return false;
    set->hardware_passes = (unsigned)passes.numPasses;
    set->image_size = image.bytesAllocated = image.bytesCopied;
    set->image = image.pBuffer = malloc(image.bytesAllocated);
    return set->image && CALL(nvpw, NVPW_RawMetricsConfig_GetConfigImage, &image);
}

bool session_host_configure(void *opaque, struct metric_set *set)
{
    struct host *host = opaque;
    PARAMS(NVPW_CUDA_RawMetricsConfig_Create_V2, create,
           .activityKind = NVPA_ACTIVITY_KIND_PROFILER, .pChipName = host->chip);
    if (!list_counters(host, set) || !CALL(nvpw, NVPW_CUDA_RawMetricsConfig_Create_V2, &create))
        return false;
    bool made = generate(host, create.pRawMetricsConfig, set);
    PARAMS(NVPW_RawMetricsConfig_Destroy, destroy, .pRawMetricsConfig = create.pRawMetricsConfig);
    nvpw.NVPW_RawMetricsConfig_Destroy(&destroy);
    return made;
}

bool session_host_prefix(void *opaque, const struct metric_set *set, struct buffer *prefix)
{
    struct host *host = opaque;
    PARAMS(NVPW_CUDA_CounterDataBuilder_Create, create, .pChipName = host->chip);
    if (!list_counters(host, set) || !CALL(nvpw, NVPW_CUDA_CounterDataBuilder_Create, &create))
        return false;
    NVPA_CounterDataBuilder *builder = create.pCounterDataBuilder;
    PARAMS(NVPW_CounterDataBuilder_AddMetrics, add, .pCounterDataBuilder = builder,
           .pRawMetricRequests = host->counters, .numMetricRequests = host->counter_count);
    PARAMS(NVPW_CounterDataBuilder_GetCounterDataPrefix, get, .pCounterDataBuilder = builder);
    bool made = CALL(nvpw, NVPW_CounterDataBuilder_AddMetrics, &add) &&
                CALL(nvpw, NVPW_CounterDataBuilder_GetCounterDataPrefix, &get);
    if (made) {
        prefix->size = get.bytesAllocated = get.bytesCopied;
        prefix->data = get.pBuffer = malloc(get.bytesAllocated);
        made = prefix->data && CALL(nvpw, NVPW_CounterDataBuilder_GetCounterDataPrefix, &get);
    }
    PARAMS(NVPW_CounterDataBuilder_Destroy, destroy, .pCounterDataBuilder = builder);
    nvpw.NVPW_CounterDataBuilder_Destroy(&destroy);
    return made;
}

bool session_host_range_count(void *opaque, struct buffer image, size_t *count)
{
    const struct host *host = opaque;
    PARAMS(NVPW_CounterData_GetNumRanges, ranges, .pCounterDataImage = image.data);
    bool counted = CALL(nvpw, NVPW_CounterData_GetNumRanges, &ranges);
    *count = ranges.numRanges;
    PARAMS(NVPW_MetricsEvaluator_SetDeviceAttributes, attributes,
           .pMetricsEvaluator = host->evaluator, .pCounterDataImage = image.data,
           .counterDataImageSize = image.size);
    return counted &&
           (!*count || CALL(nvpw, NVPW_MetricsEvaluator_SetDeviceAttributes, &attributes));
}

bool session_host_evaluate(void *opaque, const struct metric_set *set, struct buffer image,
                           size_t range, double *values)
{
    const struct host *host = opaque;
    NVPW_MetricEvalRequest requests[MAX_METRICS];
    for (size_t i = 0; i < set->count; i++) {
        if (!look_up(host, set->names[i], &requests[i]))
            return false;
    }
    PARAMS(NVPW_MetricsEvaluator_EvaluateToGpuValues, evaluate,
           .pMetricsEvaluator = host->evaluator, .pMetricEvalRequests = requests,
           .numMetricEvalRequests = set->count,
           .metricEvalRequestStructSize = NVPW_MetricEvalRequest_STRUCT_SIZE,
           .metricEvalRequestStrideSize = sizeof *requests, .pCounterDataImage = image.data,
           .counterDataImageSize = image.size, .rangeIndex = range, .isolated = true,
           .pMetricValues = values);
    return CALL(nvpw, NVPW_MetricsEvaluator_EvaluateToGpuValues, &evaluate);
}
