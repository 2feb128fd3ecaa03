#include "tests/unit/real_cupti.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nvperf_cuda_host.h>
#include <nvperf_host.h>
#include <nvperf_target.h>

#include "collector/base/libraries.h"
#include "collector/base/settings.h"

#define LISTING_FUNCTIONS(X)                                                                       \
    X(NVPW_InitializeHost)                                                                         \
    X(NVPW_GetSupportedChipNames)                                                                  \
    X(NVPW_CUDA_MetricsEvaluator_CalculateScratchBufferSize)                                       \
    X(NVPW_CUDA_MetricsEvaluator_Initialize)                                                       \
    X(NVPW_MetricsEvaluator_GetMetricNames)

#define MAX_CHIPS 128
#define MAX_COUNTERS 16384

static struct {
    LISTING_FUNCTIONS(FUNCTION_POINTER)
} nvpw;

const char *real_cupti_load(void)
{
    static const char *const names[] = {LISTING_FUNCTIONS(FUNCTION_NAME) NULL};
    const char *chosen = getenv("ROOF_CUPTI");
    settings.options.cupti = chosen ? chosen : ROOF_CUPTI_LIBRARY;
    const char *problem = libraries_load_cupti();
    if (problem)
        return problem;
    PARAMS(NVPW_InitializeHost, start);
    bool ready = libraries.nvperf && !library_bind(libraries.nvperf, names, &nvpw) &&
                 CALL(nvpw, NVPW_InitializeHost, &start);
    return ready ? NULL : "libnvperf_host.so is not beside CUPTI, or does not start";
}

/* In a child, since 13.2 crashes where later releases fail. */
bool real_cupti_answers(void)
{
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        CUptiResult (*get_version)(uint32_t *) = dlsym(libraries.cupti, "cuptiGetVersion");
        _exit(get_version(&(uint32_t){0}) != CUPTI_SUCCESS);
    }
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

struct names real_cupti_chips(void)
{
    static const char *const unlisted[] = {"GB10C", "GB112", "GB20C", "GR100"};
    static const char *names[MAX_CHIPS];
    size_t count = 0;
    PARAMS(NVPW_GetSupportedChipNames, chips);
    CALL(nvpw, NVPW_GetSupportedChipNames, &chips);
    for (size_t i = 0; i < chips.numChipNames && count < MAX_CHIPS; i++) {
        const char *chip = chips.ppChipNames[i];
        if (names_include((struct names){unlisted, sizeof unlisted / sizeof *unlisted}, chip))
            printf("%s is not checked: its products and their rates are not known\n", chip);
        else if (strncmp(chip, "GK", 2) != 0)
            names[count++] = chip;
    }
    return (struct names){names, count};
}

struct names real_cupti_counters(const char *chip)
{
    static const char *names[MAX_COUNTERS];
    static uint8_t *scratch;
    PARAMS(NVPW_CUDA_MetricsEvaluator_CalculateScratchBufferSize, size, .pChipName = chip);
    if (!CALL(nvpw, NVPW_CUDA_MetricsEvaluator_CalculateScratchBufferSize, &size))
        return (struct names){0};
    free(scratch);
    scratch = calloc(1, size.scratchBufferSize);
    PARAMS(NVPW_CUDA_MetricsEvaluator_Initialize, start, .pScratchBuffer = scratch,
           .scratchBufferSize = size.scratchBufferSize, .pChipName = chip);
    if (!CALL(nvpw, NVPW_CUDA_MetricsEvaluator_Initialize, &start))
        return (struct names){0};
    PARAMS(NVPW_MetricsEvaluator_GetMetricNames, list, .pMetricsEvaluator = start.pMetricsEvaluator,
           .metricType = NVPW_METRIC_TYPE_COUNTER);
    if (!CALL(nvpw, NVPW_MetricsEvaluator_GetMetricNames, &list) || list.numMetrics > MAX_COUNTERS)
        return (struct names){0};
    for (size_t i = 0; i < list.numMetrics; i++)
        names[i] = list.pMetricNames + list.pMetricNameBeginIndices[i];
    return (struct names){names, list.numMetrics};
}

bool names_include(struct names names, const char *name)
{
    for (size_t i = 0; i < names.count; i++) {
        if (strcmp(names.at[i], name) == 0)
            return true;
    }
    return false;
}
