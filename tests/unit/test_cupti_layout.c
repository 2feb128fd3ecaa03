/*
 * roof is built with one release's headers and runs with another's library. These are the sizes
 * and offsets that it relies on, which must be equal with the oldest and the newest headers.
 * If a later release grows a struct, older libraries refuse its size: see range_api.h.
 */
#include <nvperf_cuda_host.h>
#include <nvperf_host.h>
#include <nvperf_target.h>

#include "collector/attach/driver_calls.h"
#include "collector/sources/range_api.h"
#include "roofline/diagnosis/cupti_support.h"
#include "tests/unit/unit.h"

#define SIZE(call, size) assert_int_equal(call##_Params_STRUCT_SIZE, size)
#define AT(type, field, offset) assert_int_equal(offsetof(type, field), offset)
#define ALIKE(one, field, other, other_field)                                                      \
    AT(one##_params, field, offsetof(other##_params, other_field))

#define KERNEL_RECORD(type)                                                                        \
    AT(type, start, 16);                                                                           \
    AT(type, end, 24);                                                                             \
    AT(type, deviceId, 40);                                                                        \
    AT(type, streamId, 48);                                                                        \
    AT(type, gridX, 52);                                                                           \
    AT(type, blockZ, 72);                                                                          \
    AT(type, dynamicSharedMemory, 80);                                                             \
    AT(type, correlationId, 92);                                                                   \
    AT(type, name, 104);                                                                           \
    AT(type, graphNodeId, 144)
#define COPY_RECORD(type)                                                                          \
    AT(type, start, 16);                                                                           \
    AT(type, end, 24);                                                                             \
    AT(type, deviceId, 32)

/* The records that roof reads, and those that this release writes. */
static void activity_records(void **state)
{
    (void)state;
    KERNEL_RECORD(CUpti_ActivityKernel9);
    COPY_RECORD(CUpti_ActivityMemcpy5);
#if CUPTI_API_VERSION >= 26
    COPY_RECORD(CUpti_ActivityMemcpy6);
#endif
#if CUPTI_API_VERSION >= 130000
    KERNEL_RECORD(CUpti_ActivityKernel10);
#endif
#if CUPTI_API_VERSION >= 130400
    KERNEL_RECORD(CUpti_ActivityKernel11);
    KERNEL_RECORD(CUpti_ActivityKernel12);
    KERNEL_RECORD(CUpti_ActivityKernel13);
    COPY_RECORD(CUpti_ActivityMemcpy7);
#endif
}

static void callback_data(void **state)
{
    (void)state;
    AT(CUpti_GraphData, node, 16);
    AT(CUpti_GraphData, originalNode, 24);
    AT(CUpti_ResourceData, context, 0);
    AT(CUpti_ResourceData, resourceDescriptor, 16);
    AT(CUpti_ModuleResourceData, cubinSize, 8);
    AT(CUpti_ModuleResourceData, pCubin, 16);
    AT(CUpti_CallbackData, functionParams, 16);
    AT(CUpti_CallbackData, functionReturnValue, 24);
    AT(CUpti_CallbackData, symbolName, 32);
    AT(CUpti_CallbackData, context, 40);
    AT(CUpti_CallbackData, correlationData, 56);
    AT(CUpti_CallbackData, correlationId, 64);
    AT(CUDA_KERNEL_NODE_PARAMS, kernelParams, 40);
    AT(CUDA_KERNEL_NODE_PARAMS, kern, 56);
    AT(CUDA_KERNEL_NODE_PARAMS, ctx, 64);
    assert_int_equal(sizeof(CUDA_KERNEL_NODE_PARAMS), 72);
    assert_int_equal(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, 20);
}

static void session_parameters(void **state)
{
    (void)state;
    SIZE(CUpti_Device_GetChipName, 32);
    SIZE(CUpti_Profiler_BeginPass, 24);
    SIZE(CUpti_Profiler_BeginSession, 96);
    SIZE(CUpti_Profiler_CounterDataImage_CalculateScratchBufferSize, 40);
    SIZE(CUpti_Profiler_CounterDataImage_CalculateSize, 40);
    SIZE(CUpti_Profiler_CounterDataImage_Initialize, 48);
    SIZE(CUpti_Profiler_CounterDataImage_InitializeScratchBuffer, 48);
    SIZE(CUpti_Profiler_DisableProfiling, 24);
    SIZE(CUpti_Profiler_EnableProfiling, 24);
    SIZE(CUpti_Profiler_EndPass, 41);
    SIZE(CUpti_Profiler_EndSession, 24);
    SIZE(CUpti_Profiler_FlushCounterData, 40);
    SIZE(CUpti_Profiler_Initialize, 16);
    SIZE(CUpti_Profiler_SetConfig, 58);
    SIZE(CUpti_Profiler_UnsetConfig, 24);
    assert_int_equal(CUpti_Profiler_CounterDataImageOptions_STRUCT_SIZE, 44);
}

#define SUPPORT(ours, theirs)                                                                      \
    AT(struct roof_cupti_support, ours, offsetof(CUpti_Profiler_DeviceSupported_Params, theirs))

static size_t only_size;

static int refuse_vgpu(struct roof_cupti_support *support)
{
    if (support->size != only_size)
        return CUPTI_ERROR_INVALID_PARAMETER;
    support->overall = support->parts[2] = CUPTI_PROFILER_CONFIGURATION_DISABLED;
    return CUPTI_SUCCESS;
}

static void support_is_asked_at_the_size_that_the_library_takes(void **state)
{
    (void)state;
    SUPPORT(device, cuDevice);
    SUPPORT(overall, isSupported);
    SUPPORT(parts[0], architecture);
    SUPPORT(parts[1], sli);
    SUPPORT(parts[2], vGpu);
    SUPPORT(parts[3], confidentialCompute);
    SUPPORT(parts[4], cmp);
#if CUPTI_API_VERSION >= 20
    SUPPORT(parts[5], wsl);
    SUPPORT(api, api);
#endif
    only_size = 40; /* CUPTI 12.0 */
    assert_string_equal(roof_cupti_support(refuse_vgpu, 0), "vgpu");
    only_size = 52; /* CUPTI 12.2 */
    assert_string_equal(roof_cupti_support(refuse_vgpu, 0), "vgpu");
    only_size = 0;
    assert_null(roof_cupti_support(refuse_vgpu, 0));
}

static void host_library_parameters(void **state)
{
    (void)state;
    SIZE(NVPW_CUDA_CounterDataBuilder_Create, 40);
    SIZE(NVPW_CUDA_MetricsEvaluator_CalculateScratchBufferSize, 40);
    SIZE(NVPW_CUDA_MetricsEvaluator_Initialize, 72);
    SIZE(NVPW_CUDA_RawMetricsConfig_Create_V2, 48);
    SIZE(NVPW_CounterDataBuilder_AddMetrics, 40);
    SIZE(NVPW_CounterDataBuilder_Destroy, 24);
    SIZE(NVPW_CounterDataBuilder_GetCounterDataPrefix, 48);
    SIZE(NVPW_CounterData_GetNumRanges, 32);
    SIZE(NVPW_InitializeHost, 16);
    SIZE(NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest, 48);
    SIZE(NVPW_MetricsEvaluator_EvaluateToGpuValues, 96);
    SIZE(NVPW_MetricsEvaluator_GetMetricRawDependencies, 88);
    SIZE(NVPW_MetricsEvaluator_SetDeviceAttributes, 40);
    SIZE(NVPW_RawMetricsConfig_AddMetrics, 40);
    SIZE(NVPW_RawMetricsConfig_BeginPassGroup, 32);
    SIZE(NVPW_RawMetricsConfig_Destroy, 24);
    SIZE(NVPW_RawMetricsConfig_EndPassGroup, 24);
    SIZE(NVPW_RawMetricsConfig_GenerateConfigImage, 25);
    SIZE(NVPW_RawMetricsConfig_GetConfigImage, 48);
    SIZE(NVPW_RawMetricsConfig_GetNumPasses_V2, 32);
    assert_int_equal(NVPW_MetricEvalRequest_STRUCT_SIZE, 12);
    assert_int_equal(NVPA_RAW_METRIC_REQUEST_STRUCT_SIZE, 26);
    assert_int_equal(sizeof(NVPA_RawMetricRequest), 32);
}

static void range_profiler_parameters(void **state)
{
    (void)state;
#ifdef HAVE_RANGE_PROFILER
    SIZE(CUpti_Profiler_Host_ConfigAddMetrics, 40);
    SIZE(CUpti_Profiler_Host_Deinitialize, 24);
    SIZE(CUpti_Profiler_Host_EvaluateToGpuValues, 72);
    SIZE(CUpti_Profiler_Host_GetConfigImage, 40);
    SIZE(CUpti_Profiler_Host_GetConfigImageSize, 32);
    SIZE(CUpti_Profiler_Host_GetNumOfPasses, 40);
    SIZE(CUpti_Profiler_Host_Initialize, 48);
    SIZE(CUpti_RangeProfiler_CounterDataImage_Initialize, 40);
    SIZE(CUpti_RangeProfiler_DecodeData, 32);
    SIZE(CUpti_RangeProfiler_Disable, 24);
    SIZE(CUpti_RangeProfiler_Enable, 32);
    SIZE(CUpti_RangeProfiler_GetCounterDataInfo, 40);
    SIZE(CUpti_RangeProfiler_GetCounterDataSize, 64);
    SIZE(CUpti_RangeProfiler_PopRange, 24);
    SIZE(CUpti_RangeProfiler_PushRange, 32);
    SIZE(CUpti_RangeProfiler_SetConfig, 90);
    SIZE(CUpti_RangeProfiler_Start, 24);
    SIZE(CUpti_RangeProfiler_Stop, 41);
#else
    skip();
#endif
}

static void calls_that_share_a_handler_begin_alike(void **state)
{
    (void)state;
    ALIKE(cuLaunchKernel, sharedMemBytes, cuLaunchCooperativeKernel, sharedMemBytes);
    ALIKE(cuLaunchKernel, kernelParams, cuLaunchCooperativeKernel, kernelParams);
    ALIKE(cuLaunchKernel_ptsz, extra, cuLaunchKernel, extra);
    ALIKE(cuGraphInstantiateWithParams, hGraph, cuGraphInstantiateWithFlags, hGraph);
    ALIKE(cuGraphInstantiateWithParams, phGraphExec, cuGraphInstantiateWithFlags, phGraphExec);
    ALIKE(cuGraphExecUpdate, hGraph, cuGraphExecUpdate_v2, hGraph);
    ALIKE(cuGraphExecKernelNodeSetParams, hNode, cuGraphExecKernelNodeSetParams_v2, hNode);
    ALIKE(cuMemcpyAsync, src, cuMemcpy, src);
    ALIKE(cuMemcpyAsync, ByteCount, cuMemcpy, ByteCount);
    ALIKE(cuMemcpyHtoDAsync_v2, srcHost, cuMemcpyHtoD_v2, srcHost);
    ALIKE(cuMemcpyHtoDAsync_v2, ByteCount, cuMemcpyHtoD_v2, ByteCount);
    ALIKE(cuMemHostAlloc, bytesize, cuMemAllocHost_v2, bytesize);
    ALIKE(cuStreamCreateWithPriority, flags, cuStreamCreate, Flags);
    ALIKE(cuMemcpyHtoD_v2, srcHost, cuMemcpy, src);
    ALIKE(cuMemcpyHtoDAsync_v2, hStream, cuMemcpyAsync, hStream);
    ALIKE(cuMemcpy3DAsync_v2, hStream, cuMemcpy2DAsync_v2, hStream);
    ALIKE(cuMemsetD16Async, hStream, cuMemsetD8Async, hStream);
    ALIKE(cuMemsetD32Async, hStream, cuMemsetD8Async, hStream);
#if CUPTI_API_VERSION >= 22
    ALIKE(cuGraphExecNodeSetParams, hNode, cuGraphExecKernelNodeSetParams_v2, hNode);
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(activity_records),
        cmocka_unit_test(callback_data),
        cmocka_unit_test(session_parameters),
        cmocka_unit_test(support_is_asked_at_the_size_that_the_library_takes),
        cmocka_unit_test(host_library_parameters),
        cmocka_unit_test(range_profiler_parameters),
        cmocka_unit_test(calls_that_share_a_handler_begin_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
