/*
 * Records a program's launches on a real GPU, for traces.py. The driver loads it by
 * CUDA_INJECTION64_PATH, and it writes these lines to the file that TRACE names:
 *
 *   kernel ID TRAITS library|program SYMBOL
 *   shape ID KERNEL WORD...     the geometry and the arguments in hexadecimal, without addresses
 *   launch CORRELATION HOST_NS SHAPE STREAM
 *   ran CORRELATION NANOSECONDS
 *   sync HOST_NS
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "collector/base/clock.h"
#include "collector/base/map.h"
#include "collector/base/settings.h"
#include "collector/base/thread.h"
#include "collector/launches/activity.h"
#include "collector/program/addresses.h"
#include "collector/program/kernel.h"

#define ID(name) CUPTI_DRIVER_TRACE_CBID_##name

__attribute__((visibility("default"))) int InitializeInjection(void);

static FILE *out;

static bool is_new(uint64_t key)
{
    static struct map seen;
    return !map_get(&seen, key) && map_put(&seen, key, &seen);
}

/* Libraries leave stale pointers to a low heap in their arguments. Sizes that large are round. */
static uint64_t masked(uint64_t word)
{
    bool in_heap = word >= 1 << 23 && word % 4096 && word % 10000 && address_is_in_heap(word);
    return (word >> 32 ? address_is_mapped(word) : in_heap) ? 1 : word;
}

static void record(const CUpti_CallbackData *call, struct launch launch)
{
    struct kernel *kernel = kernel_of_launch(0, &launch);
    const CUlaunchConfig *config = &launch.config;
    struct arguments arguments;
    if (!kernel)
        return;
    launch_arguments(&launch, &kernel->code, &arguments);
    char words[128 + 17 * sizeof arguments.words / 8];
    int length = snprintf(
        words, sizeof words, "%x %x %x %x %x", config->gridDimX, config->gridDimY, config->gridDimZ,
        config->blockDimX * config->blockDimY * config->blockDimZ, config->sharedMemBytes);
    for (size_t i = 0; i < arguments.count; i++)
        length += snprintf(words + length, sizeof words - (size_t)length, " %" PRIx64,
                           masked(arguments.words[i]));
    uint64_t shape = hash_text((uintptr_t)kernel, words);
    LOCKED;
    if (is_new((uintptr_t)kernel))
        fprintf(out, "kernel %p %u %s %s\n", (void *)kernel, kernel->code.traits,
                kernel->from_library ? "library" : "program", kernel->symbol);
    if (is_new(shape))
        fprintf(out, "shape %" PRIx64 " %p %s\n", shape, (void *)kernel, words);
    fprintf(out, "launch %u %.0f %" PRIx64 " %p\n", call->correlationId, 1e9 * clock_seconds(),
            shape, (void *)config->hStream);
}

static void on_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    const cuLaunchKernel_params *plain = call->functionParams;
    const cuLaunchKernelEx_params *configured = call->functionParams;
    if (id == ID(cuLaunchKernel))
        record(call, (struct launch){call->context,
                                     plain->f,
                                     call->symbolName,
                                     {plain->gridDimX, plain->gridDimY, plain->gridDimZ,
                                      plain->blockDimX, plain->blockDimY, plain->blockDimZ,
                                      plain->sharedMemBytes, plain->hStream, NULL, 0},
                                     plain->kernelParams,
                                     plain->extra});
    else if (id == ID(cuLaunchKernelEx))
        record(call,
               (struct launch){call->context, configured->f, call->symbolName, *configured->config,
                               configured->kernelParams, configured->extra});
    else
        fprintf(out, "sync %.0f\n", 1e9 * clock_seconds());
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)unused;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        const CUpti_ModuleResourceData *module =
            ((const CUpti_ResourceData *)data)->resourceDescriptor;
        cubin_read(module->pCubin, module->cubinSize);
    } else if (((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_EXIT) {
        on_call(id, data);
    }
}

static void write_duration(const CUpti_Activity *record)
{
    const CUpti_ActivityKernel9 *kernel = (const CUpti_ActivityKernel9 *)record;
    fprintf(out, "ran %u %" PRIu64 "\n", kernel->correlationId, kernel->end - kernel->start);
}

static void finish(void)
{
    activity_flush(true);
    while (activity_read(write_duration))
        continue;
    fclose(out);
}

int InitializeInjection(void)
{
    static const CUpti_CallbackId calls[] = {ID(cuLaunchKernel), ID(cuLaunchKernelEx),
                                             ID(cuCtxSynchronize), ID(cuStreamSynchronize),
                                             ID(cuMemcpyDtoH_v2)};
    CUpti_SubscriberHandle handle;
    const char *path = getenv("TRACE");
    clock_start();
    if (!path || !(out = fopen(path, "w")) || settings_load() || libraries_load_driver() ||
        libraries_load_cupti() || cupti.cuptiSubscribe(&handle, on_callback, NULL) ||
        !activity_start(true))
        abort();
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        cupti.cuptiEnableCallback(1, handle, CUPTI_CB_DOMAIN_DRIVER_API, calls[i]);
    cupti.cuptiEnableCallback(1, handle, CUPTI_CB_DOMAIN_RESOURCE,
                              CUPTI_CBID_RESOURCE_MODULE_LOADED);
    return atexit(finish) == 0;
}
