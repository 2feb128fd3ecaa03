#include "collector/program/functions.h"

#include <stdlib.h>
#include <string.h>

#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/base/thread.h"
#include "collector/code/demangle.h"
#include "collector/code/traits.h"
#include "collector/program/reach.h"

struct handle {
    struct function *function;
    unsigned unloads_seen;
};

static atomic_uint unloads;

/* Parts of the symbols of kernels that wait for other GPUs. */
static const char *const collectives[] = {
    "nccl",      "nvshmem", "mscclpp", "cross_device_reduce", "symm_mem", "_shot_all_reduce",
    "multimem_", "deep_ep", NULL,
};

/* The same for libraries whose kernels poll only their own blocks, and take all pointers as
 * arguments. */
static const char *const libraries_that_end[] = {
    "nvjet",      "cutlass",          "xmma",       "cudnn",   "cublas",   "flash",   "fmha",
    "2at6native", "14at_cuda_detail", "3cub",       "6thrust", "cusparse", "ampere_", "turing_",
    "volta_",     "regular_fft",      "vector_fft", NULL,
};

static bool mentions(const char *symbol, const char *const *parts)
{
    while (*parts && !strstr(symbol, *parts))
        parts++;
    return *parts != NULL;
}

void functions_note_unload(void)
{
    atomic_fetch_add(&unloads, 1);
}

static enum waiting waiting_of(const struct function *function)
{
    bool polls = function->code.traits & TRAIT_POLLS;
    if (mentions(function->symbol, collectives))
        return WAITS_ON_OTHERS;
    /* Exclusion is the way out of a hang, so it must also keep later launches from waiting. */
    if (settings_exclude_kernel(function->name) && (polls || !function->from_library))
        return WAITS_ON_OTHERS;
    return polls && !function->from_library ? WAITS_UNPROVEN : WAITS_NEVER;
}

static struct function *add_function(struct device *device, const char *symbol,
                                     struct kernel_code code)
{
    struct function *function = calloc(1, sizeof *function);
    if (!function)
        return NULL;
    function->symbol = strdup(symbol);
    function->name = readable_name(symbol);
    if (!function->symbol || !function->name ||
        !map_put(&device->functions_by_symbol, hash_text(0, symbol), function)) {
        free(function->symbol);
        free(function->name);
        free(function);
        return NULL;
    }
    function->code = code;
    function->selected = settings_select_kernel(function->name);
    function->from_library = mentions(symbol, libraries_that_end);
    function->waiting = waiting_of(function);
    if (mentions(symbol, collectives))
        reach_note_shared();
    log_detail("kernel %.80s: traits %#x, %u versions, %zu parameters", symbol, code.traits,
               code.versions, code.parameter_count);
    return function;
}

struct function *functions_by_symbol(struct device *device, const char *symbol)
{
    struct function *function = map_get(&device->functions_by_symbol, hash_text(0, symbol));
    return function ? function : add_function(device, symbol, cubin_find(symbol));
}

/* With lazy loading, a kernel's code is seen only once something has asked about it. */
static CUfunction load(CUfunction handle)
{
    CUfunction loaded = handle;
    int registers;
    if (driver.cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, handle) != CUDA_SUCCESS &&
        driver.cuKernelGetFunction(&loaded, (CUkernel)handle) == CUDA_SUCCESS)
        driver.cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, loaded);
    return loaded;
}

/* Where several cubins have a kernel of one name, only the driver knows this one's parameters. */
static size_t ask_parameters(CUfunction loaded, struct parameter *found)
{
    size_t count = 0, offset, size;
    while (driver.cuFuncGetParamInfo && count < MAX_PARAMETERS &&
           driver.cuFuncGetParamInfo(loaded, count, &offset, &size) == CUDA_SUCCESS)
        found[count++] = (struct parameter){(uint16_t)offset, (uint16_t)size};
    return count;
}

static bool is_same(const struct function *function, const char *symbol,
                    const struct kernel_code *code)
{
    return function && function->code.versions == code->versions &&
           strcmp(function->symbol, symbol) == 0 &&
           function->code.parameter_count == code->parameter_count &&
           (!code->parameter_count || !memcmp(function->code.parameters, code->parameters,
                                              code->parameter_count * sizeof *code->parameters));
}

static struct function *describe(struct device *device, const struct launch *launch,
                                 struct function *before)
{
    pthread_mutex_unlock(&collector_lock);
    CUfunction loaded = load(launch->handle);
    pthread_mutex_lock(&collector_lock);
    const char *symbol = launch->symbol;
    if (!symbol && (!driver.cuFuncGetName || driver.cuFuncGetName(&symbol, loaded) != CUDA_SUCCESS))
        return NULL;
    struct kernel_code code = cubin_find(symbol);
    if (code.versions == 1) {
        struct function *known = map_get(&device->functions_by_symbol, hash_text(0, symbol));
        return is_same(known, symbol, &code) ? known : add_function(device, symbol, code);
    }
    struct parameter found[MAX_PARAMETERS];
    code.parameters = found;
    code.parameter_count = ask_parameters(loaded, found);
    if (is_same(before, symbol, &code))
        return before;
    struct parameter *kept =
        code.parameter_count ? malloc(code.parameter_count * sizeof *kept) : NULL;
    code.parameters = kept ? memcpy(kept, found, code.parameter_count * sizeof *kept) : NULL;
    code.parameter_count = kept ? code.parameter_count : 0;
    struct function *function = add_function(device, symbol, code);
    if (!function)
        free(kept);
    return function;
}

struct function *functions_find(struct device *device, const struct launch *launch)
{
    uint64_t key = (uintptr_t)launch->handle;
    unsigned unloads_now = atomic_load_explicit(&unloads, memory_order_relaxed);
    struct handle *handle = map_get(&device->functions_by_handle, key);
    if (handle && handle->unloads_seen == unloads_now)
        return handle->function;
    struct function *function =
        launch->handle ? describe(device, launch, handle ? handle->function : NULL) : NULL;
    handle = map_get(&device->functions_by_handle, key);
    if (handle && handle->unloads_seen == unloads_now)
        return handle->function; /* another thread was quicker */
    if (function && !handle) {
        handle = malloc(sizeof *handle);
        if (handle && !map_put(&device->functions_by_handle, key, handle)) {
            free(handle);
            return function;
        }
    }
    if (function && handle)
        *handle = (struct handle){function, unloads_now};
    return function;
}
