/*
 * The Range Profiler's headers, where the toolkit has them. A library refuses the sizes that came
 * after its release, so a struct that newer headers make longer is passed at its first size.
 */
#ifndef ROOF_COLLECTOR_RANGE_API_H
#define ROOF_COLLECTOR_RANGE_API_H

#if __has_include(<cupti_range_profiler.h>)
#define HAVE_RANGE_PROFILER

#include <stdbool.h>

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>

#undef CUpti_Profiler_Host_Initialize_Params_STRUCT_SIZE
#define CUpti_Profiler_Host_Initialize_Params_STRUCT_SIZE                                          \
    CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_Host_Initialize_Params, pHostObject)
#undef CUpti_RangeProfiler_Enable_Params_STRUCT_SIZE
#define CUpti_RangeProfiler_Enable_Params_STRUCT_SIZE                                              \
    CUPTI_PROFILER_STRUCT_SIZE(CUpti_RangeProfiler_Enable_Params, pRangeProfilerObject)
#endif

#endif
