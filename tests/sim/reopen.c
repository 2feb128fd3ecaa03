/*
 * Closes the subscription and opens it again, with launches before, between and after. It prints
 * each row's kernel, launches, FLOPs and flags.
 */
#include <stdio.h>

#include "collector/attach/subscription.h"
#include "collector/base/clock.h"
#include "collector/base/settings.h"
#include "collector/base/thread.h"
#include "collector/launches/activity.h"
#include "collector/launches/timing.h"
#include "collector/output/rows.h"

static void nothing(void)
{
}

static struct subscription subscription = {nothing, nothing, .handle = NULL};

static bool turn(bool (*change)(struct subscription *))
{
    inside_collector = true;
    bool changed = change(&subscription);
    inside_collector = false;
    return changed;
}

static bool launch(const char *symbol, CUdeviceptr data, int launches)
{
    char image[64];
    uint64_t elements = 1000000;
    CUmodule module;
    CUfunction kernel;
    snprintf(image, sizeof image, "fadd=1 read=8 ns=1\n%s", symbol);
    bool failed = cuModuleLoadData(&module, image) || cuModuleGetFunction(&kernel, module, symbol);
    for (int i = 0; i < launches && !failed; i++)
        failed = cuLaunchKernel(kernel, 4, 1, 1, 250, 1, 1, 0, 0,
                                (void *[]){&data, &elements, &elements}, 0);
    return !failed;
}

int main(void)
{
    CUcontext context;
    CUdeviceptr data;
    clock_start();
    if (settings_load() || cuInit(0) || libraries_load_driver() || libraries_load_cupti() ||
        !turn(subscription_open) || cuDevicePrimaryCtxRetain(&context, 0) ||
        cuCtxSetCurrent(context) || cuMemAlloc(&data, 4096))
        return 1;
    if (!launch("before", data, 30) || !turn(subscription_close) || !launch("between", data, 30) ||
        !turn(subscription_open) || !launch("unsure", data, 30) || cuCtxSynchronize() ||
        !launch("once", data, 1) || !launch("after", data, 30) || !turn(subscription_close))
        return 1;
    struct rows rows;
    if (!activity_flush(true) || !timing_collect(1) || !rows_take(&rows, 1))
        return 1;
    for (size_t i = 0; i < rows.count; i++) {
        const struct roof_row *row = &rows.at[i]->csv;
        printf("%s %.0f %.0f %s\n", row->kernel, row->launches, row->work[ROOF_FP32], row->flags);
    }
    rows_free(&rows);
    return 0;
}
