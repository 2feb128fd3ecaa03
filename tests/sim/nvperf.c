/* libnvperf_host.so. Each metric is its own raw counter. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <nvperf_cuda_host.h>
#include <nvperf_host.h>
#include <nvperf_target.h>

#include "tests/sim/model/knobs.h"
#include "tests/sim/model/metrics.h"

/* An evaluator, a configuration and a builder are all one of these. */
struct object {
    const struct chip *chip;
    metric_bits set;
};

static void *new_object(const char *chip)
{
    struct object *object = allocate(sizeof *object);
    object->chip = chip_named(chip);
    return object;
}

static NVPA_Status add_metrics(void *to, const NVPA_RawMetricRequest *requests, size_t count)
{
    struct object *object = to;
    for (size_t i = 0; i < count; i++) {
        int metric = metric_find(object->chip, requests[i].pMetricName);
        if (metric < 0)
            return NVPA_STATUS_INVALID_ARGUMENT;
        object->set |= 1ULL << metric;
    }
    return NVPA_STATUS_SUCCESS;
}

static NVPA_Status copy_image(const void *from, uint8_t *buffer, size_t room, size_t *size)
{
    const struct object *object = from;
    *size = sizeof object->set;
    if (buffer && room < *size)
        return NVPA_STATUS_INSUFFICIENT_SPACE;
    if (buffer)
        memcpy(buffer, &object->set, *size);
    return NVPA_STATUS_SUCCESS;
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration. */
#define NVPW(name) NVPA_Status NVPW_##name(NVPW_##name##_Params *pParams)

/* A call that only has to be made. */
#define FORMALITY(name)                                                                            \
    NVPW(name)                                                                                     \
    {                                                                                              \
        MAY_FAIL();                                                                                \
        return pParams->structSize ? NVPA_STATUS_SUCCESS : NVPA_STATUS_INVALID_ARGUMENT;           \
    }

FORMALITY(RawMetricsConfig_BeginPassGroup)
FORMALITY(RawMetricsConfig_EndPassGroup)
FORMALITY(RawMetricsConfig_GenerateConfigImage)
FORMALITY(MetricsEvaluator_SetDeviceAttributes)

NVPW(InitializeHost)
{
    MAY_FAIL();
    usleep((useconds_t)(1e6 * knob_number("SIM_SETUP_SECONDS", 0)));
    return pParams->structSize ? NVPA_STATUS_SUCCESS : NVPA_STATUS_INVALID_ARGUMENT;
}

NVPW(CUDA_MetricsEvaluator_CalculateScratchBufferSize)
{
    MAY_FAIL();
    pParams->scratchBufferSize = sizeof(struct object);
    return NVPA_STATUS_SUCCESS;
}

NVPW(CUDA_MetricsEvaluator_Initialize)
{
    MAY_FAIL();
    *(struct object *)pParams->pScratchBuffer = (struct object){chip_named(pParams->pChipName), 0};
    pParams->pMetricsEvaluator = (NVPW_MetricsEvaluator *)pParams->pScratchBuffer;
    return NVPA_STATUS_SUCCESS;
}

NVPW(MetricsEvaluator_ConvertMetricNameToMetricEvalRequest)
{
    MAY_FAIL();
    int metric =
        metric_find(((struct object *)pParams->pMetricsEvaluator)->chip, pParams->pMetricName);
    pParams->pMetricEvalRequest->metricIndex = (size_t)metric;
    return metric < 0 ? NVPA_STATUS_INVALID_ARGUMENT : NVPA_STATUS_SUCCESS;
}

NVPW(MetricsEvaluator_GetMetricRawDependencies)
{
    MAY_FAIL();
    pParams->numRawDependencies = pParams->numMetricEvalRequests;
    for (size_t i = 0; pParams->ppRawDependencies && i < pParams->numRawDependencies; i++)
        pParams->ppRawDependencies[i] =
            metric_name((int)pParams->pMetricEvalRequests[i].metricIndex);
    return NVPA_STATUS_SUCCESS;
}

NVPW(MetricsEvaluator_EvaluateToGpuValues)
{
    MAY_FAIL();
    for (size_t i = 0; i < pParams->numMetricEvalRequests; i++) {
        if (!image_value(pParams->pCounterDataImage, pParams->rangeIndex,
                         (int)pParams->pMetricEvalRequests[i].metricIndex,
                         &pParams->pMetricValues[i]))
            return NVPA_STATUS_INVALID_ARGUMENT;
    }
    return NVPA_STATUS_SUCCESS;
}

NVPW(CUDA_RawMetricsConfig_Create_V2)
{
    MAY_FAIL();
    pParams->pRawMetricsConfig = new_object(pParams->pChipName);
    return NVPA_STATUS_SUCCESS;
}

NVPW(RawMetricsConfig_AddMetrics)
{
    MAY_FAIL();
    return add_metrics(pParams->pRawMetricsConfig, pParams->pRawMetricRequests,
                       pParams->numMetricRequests);
}

NVPW(RawMetricsConfig_GetNumPasses_V2)
{
    MAY_FAIL();
    pParams->numPasses = metrics_passes(((const struct object *)pParams->pRawMetricsConfig)->set);
    return NVPA_STATUS_SUCCESS;
}

NVPW(RawMetricsConfig_GetConfigImage)
{
    MAY_FAIL();
    return copy_image(pParams->pRawMetricsConfig, pParams->pBuffer, pParams->bytesAllocated,
                      &pParams->bytesCopied);
}

NVPW(RawMetricsConfig_Destroy)
{
    free(pParams->pRawMetricsConfig);
    MAY_FAIL();
    return NVPA_STATUS_SUCCESS;
}

NVPW(CUDA_CounterDataBuilder_Create)
{
    MAY_FAIL();
    pParams->pCounterDataBuilder = new_object(pParams->pChipName);
    return NVPA_STATUS_SUCCESS;
}

NVPW(CounterDataBuilder_AddMetrics)
{
    MAY_FAIL();
    return add_metrics(pParams->pCounterDataBuilder, pParams->pRawMetricRequests,
                       pParams->numMetricRequests);
}

NVPW(CounterDataBuilder_GetCounterDataPrefix)
{
    MAY_FAIL();
    return copy_image(pParams->pCounterDataBuilder, pParams->pBuffer, pParams->bytesAllocated,
                      &pParams->bytesCopied);
}

NVPW(CounterDataBuilder_Destroy)
{
    free(pParams->pCounterDataBuilder);
    MAY_FAIL();
    return NVPA_STATUS_SUCCESS;
}

NVPW(CounterData_GetNumRanges)
{
    MAY_FAIL();
    pParams->numRanges = ((const struct image *)pParams->pCounterDataImage)->count;
    return NVPA_STATUS_SUCCESS;
}
