/* Follows launches and modules through CUPTI. */
#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/libraries.h"
#include "collector/twins/loader/tally.h"
#include "tests/gpu/twins/inject.h"

#define ID(name) CUPTI_DRIVER_TRACE_CBID_##name
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define RECORDS_BYTES (1 << 20)

#define TOOL_FUNCTIONS(X)                                                                          \
    X(cuptiSubscribe)                                                                              \
    X(cuptiEnableCallback)                                                                         \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityGetNextRecord)

static struct {
    TOOL_FUNCTIONS(FUNCTION_POINTER)
} tool;
struct calls calls;

/* Each is followed by the one for a per-thread default stream. */
static const CUpti_CallbackId launches[] = {
    ID(cuLaunchKernel),        ID(cuLaunchKernel_ptsz),       ID(cuLaunchKernelEx),
    ID(cuLaunchKernelEx_ptsz), ID(cuLaunchCooperativeKernel), ID(cuLaunchCooperativeKernel_ptsz),
};
/* Where their parameters have a module, or a function or kernel of it. */
#define GETS(name, field, is_module)                                                               \
    {                                                                                              \
        ID(name), offsetof(name##_params, field), true, is_module                                  \
    }
#define TAKES(name, field)                                                                         \
    {                                                                                              \
        ID(name), offsetof(name##_params, field), false, false                                     \
    }
static const struct load {
    CUpti_CallbackId id;
    unsigned offset;
    bool is_result, is_module;
} loads[] = {
    GETS(cuModuleLoad, module, true),
    GETS(cuModuleLoadData, module, true),
    GETS(cuModuleLoadDataEx, module, true),
    GETS(cuModuleLoadFatBinary, module, true),
    GETS(cuLibraryGetModule, pMod, true),
    GETS(cuModuleGetFunction, hfunc, false),
    GETS(cuKernelGetFunction, pFunc, false),
    GETS(cuLibraryGetKernel, pKernel, false),
    TAKES(cuKernelGetAttribute, kernel),
    TAKES(cuKernelSetAttribute, kernel),
    TAKES(cuFuncGetAttribute, hfunc),
    TAKES(cuFuncSetAttribute, hfunc),
    TAKES(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, func),
    TAKES(cuOccupancyMaxActiveClusters, func),
};

static _Thread_local bool is_inside;
static _Thread_local unsigned depth;
static _Thread_local const char *outermost = "";
static _Thread_local struct call call;
static _Thread_local struct twin_run *run;

static void read_configured(cuLaunchKernelEx_params *given)
{
    const CUlaunchConfig *config = given->config;
    call = (struct call){
        .function = &given->f,
        .parameters = given->kernelParams,
        .extra = given->extra,
        .launch = {.stream = config->hStream,
                   .blocks = (uint64_t)config->gridDimX * config->gridDimY * config->gridDimZ,
                   .threads = config->blockDimX * config->blockDimY * config->blockDimZ,
                   .shared_bytes = config->sharedMemBytes}};
    for (unsigned i = 0; i < config->numAttrs; i++)
        call.launch.is_cooperative |= config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE &&
                                      config->attrs[i].value.cooperative;
}

/* A cooperative launch has the same parameters, but for the last. */
static void read_plain(cuLaunchKernel_params *given, bool is_cooperative)
{
    call = (struct call){
        .function = &given->f,
        .parameters = given->kernelParams,
        .extra = is_cooperative ? NULL : given->extra,
        .launch = {.stream = given->hStream,
                   .blocks = (uint64_t)given->gridDimX * given->gridDimY * given->gridDimZ,
                   .threads = given->blockDimX * given->blockDimY * given->blockDimZ,
                   .shared_bytes = given->sharedMemBytes,
                   .is_cooperative = is_cooperative}};
}

static void on_launch(size_t index, const CUpti_CallbackData *data)
{
    if (data->callbackSite == CUPTI_API_EXIT) {
        after_launch(&call, run, *(const CUresult *)data->functionReturnValue);
        return;
    }
    if (index / 2 == 1)
        read_configured((void *)data->functionParams);
    else
        read_plain((void *)data->functionParams, index / 2 == 2);
    if (!call.launch.stream)
        call.launch.stream = index % 2 ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
    call.id = data->correlationId;
    call.context = data->context;
    call.symbol = data->symbolName;
    run = before_launch(&call);
}

static void on_load(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    const struct load *load = loads;
    while (load->id != id)
        load++;
    if (data->callbackSite == CUPTI_API_ENTER) {
        twins_expect_module();
    } else if (twins_module_was_loaded() &&
               *(CUresult *)data->functionReturnValue == CUDA_SUCCESS) {
        void *handle = *(void *const *)((const char *)data->functionParams + load->offset);
        handle = load->is_result ? *(void **)handle : handle;
        if (load->is_module)
            twins_name_module(handle);
        else
            name_module_of(handle);
    }
}

CUfunction name_module_of(CUfunction handle)
{
    CUfunction function = handle;
    CUmodule module;
    int registers;
    if (twin_driver.cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, handle) &&
        !calls.cuKernelGetFunction(&function, (CUkernel)handle))
        twin_driver.cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
    if (!twin_driver.cuFuncGetModule(&module, function))
        twins_name_module(module);
    return function;
}

static void on_call(CUpti_CallbackId id, const CUpti_CallbackData *data)
{
    bool is_outermost = data->callbackSite == CUPTI_API_ENTER ? depth++ == 0 : --depth == 0;
    size_t index = 0;
    while (index < COUNT(launches) && launches[index] != id)
        index++;
    outermost = is_outermost && data->functionName ? data->functionName : outermost;
    is_inside = true;
    if (is_outermost && index < COUNT(launches))
        on_launch(index, data);
    else if (is_outermost)
        on_load(id, data);
    is_inside = false;
}

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *data)
{
    const CUpti_ModuleResourceData *module = data->resourceDescriptor;
    if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
        double start = now_ms();
        twins_remember(data->context, module->moduleId, module->pCubin, module->cubinSize);
        note_module((struct bytes){(const uint8_t *)module->pCubin, module->cubinSize},
                    now_ms() - start, depth ? outermost : "");
    } else if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
        twins_forget_module(data->context, module->moduleId);
        if (!is_inside)
            after_unload();
    } else {
        twins_forget_context(data->context);
        after_unload();
    }
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)unused;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_resource(id, data);
    else if (!is_inside)
        on_call(id, data);
}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = malloc(RECORDS_BYTES);
    *size = *buffer ? RECORDS_BYTES : 0;
    *most_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t filled)
{
    (void)context, (void)stream, (void)size;
    for (CUpti_Activity *record = NULL;
         !tool.cuptiActivityGetNextRecord(buffer, filled, &record);) {
        const CUpti_ActivityKernel9 *kernel = (const void *)record;
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && kernel->end > kernel->start)
            note_time(kernel->correlationId, kernel->end - kernel->start,
                      kernel->name && strcmp(kernel->name, TALLY_NAME) == 0);
    }
    free(buffer);
}

void records_flush(void)
{
    if (tool.cuptiActivityFlushAll)
        tool.cuptiActivityFlushAll(0);
}

static void bind_libraries(void)
{
    static const char *const tool_names[] = {TOOL_FUNCTIONS(FUNCTION_NAME) NULL};
    static const char *const names[] = {"cuCtxSynchronize",
                                        "cuStreamSynchronize",
                                        "cuKernelGetFunction",
                                        "cuFuncGetParamInfo",
                                        "cuMemGetInfo_v2",
                                        "cuDriverGetVersion",
                                        NULL};
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library || twin_driver_bind(library) || library_bind(library, names, &calls))
        errx(1, "this check needs driver 550 or later");
    int version = 0;
    calls.cuDriverGetVersion(&version);
    static struct roof_cupti_found found;
    library = roof_cupti_open(getenv("ROOF_CUPTI"), ROOF_BUILT_WITH_CUPTI, version, &found);
    if (!library || library_bind(library, tool_names, &tool))
        errx(1, "no CUPTI: %s", found.error);
}

void callbacks_subscribe(void)
{
    static const CUpti_CallbackId resources[] = {CUPTI_CBID_RESOURCE_MODULE_LOADED,
                                                 CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
                                                 CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING};
    bind_libraries();
    CUpti_SubscriberHandle subscriber;
    if (tool.cuptiSubscribe(&subscriber, on_callback, NULL))
        errx(1, "CUPTI has another subscriber");
    for (size_t i = 0; i < COUNT(resources); i++)
        tool.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, resources[i]);
    for (size_t i = 0; i < COUNT(launches); i++)
        tool.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, launches[i]);
    for (size_t i = 0; i < COUNT(loads); i++)
        tool.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, loads[i].id);
    if (!getenv("TWINS_NO_RECORDS")) {
        tool.cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
        tool.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    }
}
