#include "collector/program/kernel.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/log.h"
#include "collector/base/map.h"
#include "collector/base/settings.h"
#include "collector/code/demangle.h"
#include "collector/code/traits.h"
#include "collector/program/caller.h"
#include "collector/program/modules.h"
#include "collector/program/reach.h"
#include "roofline/model/library.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map by_handle, by_identity, by_symbol;
static atomic_uint unloads;

/* A name can only add caution: these are parts of the names of kernels that wait for other GPUs. */
static bool is_collective(const char *symbol)
{
    static const char *const parts[] = {
        "nccl",      "nvshmem", "mscclpp", "cross_device_reduce", "symm_mem", "_shot_all_reduce",
        "multimem_", "deep_ep", NULL};
    const char *const *part = parts;
    while (*part && !strstr(symbol, *part))
        part++;
    return *part != NULL;
}

static enum waiting waiting_of(const struct kernel *kernel)
{
    bool polls = kernel->code.traits & TRAIT_POLLS;
    /* Exclusion is the way out of a hang, so it must also keep later launches from waiting. */
    if (is_collective(kernel->symbol) ||
        (settings_exclude_kernel(kernel->name) && (polls || !kernel->from_library)))
        return WAITS_ON_OTHERS;
    return !polls ? WAITS_NEVER : kernel->from_library ? WAITS_TRUSTED : WAITS_UNPROVEN;
}

static double attribute(CUfunction loaded, CUfunction_attribute which)
{
    int value;
    return loaded && driver.cuFuncGetAttribute(&value, which, loaded) == CUDA_SUCCESS
               ? (double)value
               : NAN;
}

static struct kernel *make(const char *symbol, struct kernel_code code, struct resources resources,
                           bool from_library)
{
    size_t layout_bytes = code.parameter_count * sizeof *code.parameters;
    struct kernel *kernel = malloc(sizeof *kernel + layout_bytes + strlen(symbol) + 1);
    char *name = kernel ? readable_name(symbol) : NULL;
    if (!name) {
        free(kernel);
        return NULL;
    }
    if (code.parameters)
        code.parameters = memcpy(kernel + 1, code.parameters, layout_bytes);
    *kernel = (struct kernel){
        .symbol = memcpy((char *)(kernel + 1) + layout_bytes, symbol, strlen(symbol) + 1),
        .name = name,
        .selected = settings_select_kernel(name),
        .from_library = from_library,
        .is_users = !from_library && roof_library_job_of(name) == ROOF_OWN_KERNEL,
        .code = code,
        .resources = resources,
    };
    kernel->waiting = waiting_of(kernel);
    if ((kernel->is_left_alone = is_collective(symbol)))
        reach_note_shared();
    log_detail("kernel %.80s: traits %#x, %u versions, %zu parameters%s", symbol, code.traits,
               code.versions, code.parameter_count, from_library ? ", from a library" : "");
    return kernel;
}

static struct kernel *look_up(const struct map *map, uint64_t key)
{
    pthread_mutex_lock(&lock);
    struct kernel *kernel = map_get(map, key);
    pthread_mutex_unlock(&lock);
    return kernel;
}

static size_t ask_parameters(CUfunction loaded, struct parameter *found)
{
    size_t count = 0, offset, size;
    while (count < MAX_PARAMETERS &&
           driver.cuFuncGetParamInfo(loaded, count, &offset, &size) == CUDA_SUCCESS)
        found[count++] = (struct parameter){(uint16_t)offset, (uint16_t)size};
    return count;
}

/* Where several cubins have different kernels of one name, each loaded function is its own. */
static struct kernel *identify(int ordinal, const char *symbol, CUfunction loaded,
                               bool from_library)
{
    struct kernel_code code = cubin_find(symbol);
    struct parameter found[MAX_PARAMETERS];
    if (!code.parameters && loaded && driver.cuFuncGetParamInfo) {
        code.parameters = found;
        code.parameter_count = ask_parameters(loaded, found);
    }
    struct resources resources = {attribute(loaded, CU_FUNC_ATTRIBUTE_NUM_REGS),
                                  attribute(loaded, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                                  attribute(loaded, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)};
    uint64_t name = hash_text((uint64_t)ordinal, symbol);
    uint64_t key =
        hash_add(hash_add(name, code.versions), code.versions == 1 ? 0 : (uintptr_t)loaded);
    pthread_mutex_lock(&lock);
    struct kernel *kernel = map_get(&by_identity, key);
    if (!kernel && (kernel = make(symbol, code, resources, from_library))) {
        map_put(&by_identity, key, kernel);
        map_put(&by_symbol, name, kernel);
    }
    pthread_mutex_unlock(&lock);
    return kernel;
}

struct kernel *kernel_of_symbol(int ordinal, const char *symbol)
{
    struct kernel *kernel = look_up(&by_symbol, hash_text((uint64_t)ordinal, symbol));
    return kernel ? kernel : identify(ordinal, symbol, NULL, false);
}

struct kernel *kernel_of_launch(int ordinal, const struct launch *launch)
{
    unsigned seen = atomic_load_explicit(&unloads, memory_order_relaxed);
    uint64_t key = hash_add((uint64_t)seen << 32 | (unsigned)ordinal, (uintptr_t)launch->handle);
    struct kernel *kernel = look_up(&by_handle, key);
    if (kernel || !launch->handle)
        return kernel;
    CUfunction loaded = modules_load(launch->handle);
    const char *symbol = launch->symbol;
    if (!symbol && (!driver.cuFuncGetName || driver.cuFuncGetName(&symbol, loaded) != CUDA_SUCCESS))
        return NULL;
    /* Whoever instantiates a graph need not hold its kernels. */
    kernel = identify(ordinal, symbol, loaded, launch->symbol && caller_is_trusted_library());
    static unsigned cleared_at;
    pthread_mutex_lock(&lock);
    if (cleared_at != seen)
        map_clear(&by_handle, NULL);
    cleared_at = seen;
    if (kernel)
        map_put(&by_handle, key, kernel);
    pthread_mutex_unlock(&lock);
    return kernel;
}

void kernel_note_unload(void)
{
    atomic_fetch_add(&unloads, 1);
}
