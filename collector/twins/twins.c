#include "collector/twins/twins.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "collector/twins/loader/boards.h"
#include "collector/twins/loader/cubins.h"
#include "collector/twins/loader/fit.h"
#include "collector/twins/loader/pack.h"
#include "collector/twins/patch.h"

/* For a module, the driver takes about twice its cubin on the host, and less on the GPU. */
#define MODULE_BYTES(cubin_bytes) (2 * (cubin_bytes) + 4096)

struct twin {
    struct twin *next;
    CUcontext context;
    uint64_t cubin_hash;
    atomic_bool is_orphan, is_gone; /* its kernel was unloaded; its context has ended */
    size_t bytes;
    struct patch patch;
    struct board *board;
    CUmodule module;
    struct pair pair;
    char symbol[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct twin *twins;
static _Thread_local bool is_loading;

void twins_remember(CUcontext context, uint32_t module_id, const void *cubin, size_t size)
{
    if (!is_loading)
        cubins_remember(context, module_id, (struct bytes){cubin, size});
}

void twins_forget_module(CUcontext context, uint32_t module_id)
{
    uint64_t hash = cubins_forget_module(context, module_id);
    pthread_mutex_lock(&lock);
    for (struct twin *twin = twins; twin; twin = twin->next) {
        if (twin->cubin_hash == hash)
            twin->is_orphan = true;
    }
    pthread_mutex_unlock(&lock);
}

void twins_note_restore(void)
{
    boards_note_restore();
}

void twins_forget_context(CUcontext context)
{
    cubins_forget_context(context);
    boards_forget_context(context);
    pthread_mutex_lock(&lock);
    for (struct twin *twin = twins; twin; twin = twin->next) {
        if (twin->context == context)
            twin->is_orphan = twin->is_gone = true;
    }
    pthread_mutex_unlock(&lock);
}

void twins_expect_module(void)
{
    cubins_expect();
}

bool twins_module_was_loaded(void)
{
    return cubins_await_name();
}

void twins_name_module(CUmodule module)
{
    cubins_name(module);
}

void twins_note_gap(void)
{
    cubins_note_gap();
    pthread_mutex_lock(&lock);
    for (struct twin *twin = twins; twin; twin = twin->next)
        twin->is_orphan = true;
    pthread_mutex_unlock(&lock);
}

static uint64_t find_variable(void *module, const char *name, uint64_t size)
{
    CUdeviceptr address;
    size_t found_size;
    CUresult result = twin_driver.cuModuleGetGlobal_v2(&address, &found_size, module, name);
    return result == CUDA_SUCCESS && found_size == size ? address : 0;
}

static bool make_code(const struct twin_request *request, struct twin *twin, struct why *why)
{
    CUmodule module;
    struct patch_request wanted = {
        .symbol = request->symbol, .kind = request->kind, .habits = request->habits};
    if (!DRIVER(why, cuFuncGetModule, &module, request->function) ||
        !cubins_find(module, request->symbol, &wanted.cubin, &twin->cubin_hash, why))
        return false;
    wanted.variables = (struct variables){find_variable, module};
    bool is_made = patch_kernel(&wanted, &twin->patch, why);
    unpacked_free(wanted.cubin);
    twin->bytes = MODULE_BYTES(twin->patch.cubin.size);
    return is_made && (cubins_reserve(twin->bytes) || REFUSE(why, AT_THE_LIMIT));
}

struct twin *twin_prepare(const struct twin_request *request, struct why *why)
{
    struct twin *twin = calloc(1, sizeof *twin + strlen(request->symbol) + 1);
    if (!twin) {
        (void)REFUSE(why, NO_MEMORY);
        return NULL;
    }
    if (!make_code(request, twin, why)) {
        patch_free(&twin->patch);
        free(twin);
        return NULL;
    }
    memcpy(twin->symbol, request->symbol, strlen(request->symbol));
    twin->context = request->context;
    twin->pair.original = request->function;
    twin->pair.has_more_registers = twin->patch.registers > twin->patch.original_registers;
    pthread_mutex_lock(&lock);
    twin->next = twins;
    twins = twin;
    pthread_mutex_unlock(&lock);
    return twin;
}

static bool has_footprint(const struct twin *twin)
{
    return twin->patch.legend.totals > COUNTERS;
}

struct twin_cost twin_cost(const struct twin *twin)
{
    struct twin_cost cost = {
        .device_bytes =
            twin->board ? 0 : twin->bytes + boards_cost(twin->context, has_footprint(twin)),
        .host_bytes = twin->bytes,
        .bytes_for_each_warp = SECTOR_BYTES,
        .has_more_registers = twin->pair.has_more_registers,
    };
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
        cost.bytes_for_each_warp += twin->patch.legend.units[kind] ? SECTOR_BYTES : 0;
    return cost;
}

static struct constant *constants_of(const struct twin *twin, size_t *count)
{
    *count = twin->patch.constants.list.size / sizeof(struct constant);
    return (struct constant *)twin->patch.constants.list.data;
}

static bool load_module(struct twin *twin, struct why *why)
{
    patch_place(&twin->patch, board_address(twin->board));
    CUmodule module;
    bool is_loaded = DRIVER(why, cuModuleLoadData, &module, twin->patch.cubin.data);
    twin->module = is_loaded ? module : NULL;
    struct pair pair = twin->pair;
    is_loaded = is_loaded && DRIVER(why, cuModuleGetFunction, &pair.twin, module, twin->symbol) &&
                pair_is_alike(&pair, why);
    size_t count;
    struct constant *constants = constants_of(twin, &count);
    for (size_t i = 0; is_loaded && i < count; i++) {
        const char *name = (const char *)twin->patch.constants.names.data + constants[i].name;
        constants[i].to = find_variable(module, name, constants[i].size);
        is_loaded = constants[i].to || REFUSE(why, "its twin lacks the constant %.60s", name);
    }
    if (is_loaded)
        twin->pair = pair;
    buffer_free(&twin->patch.cubin);
    buffer_free(&twin->patch.blanks);
    return is_loaded;
}

/* Another thread's capture would take these calls for the program's, and fail. */
static void set_loading(bool is_on, CUstreamCaptureMode *mode)
{
    is_loading = is_on;
    twin_driver.cuThreadExchangeStreamCaptureMode(mode);
}

bool twins_are_loading(void)
{
    return is_loading;
}

bool twin_load(struct twin *twin, struct why *why)
{
    if (twin->is_orphan)
        return REFUSE(why, UNLOADED);
    if (twin->board)
        return twin->pair.twin || REFUSE(why, "its twin could not be loaded");
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    set_loading(true, &mode);
    twin->board = boards_assign(twin->context, has_footprint(twin), twin->bytes, why);
    bool is_loaded = twin->board && load_module(twin, why);
    set_loading(false, &mode);
    return is_loaded;
}

void twin_free(struct twin *twin)
{
    pthread_mutex_lock(&lock);
    struct twin **link = &twins;
    while (*link != twin)
        link = &(*link)->next;
    *link = twin->next;
    pthread_mutex_unlock(&lock);
    if (twin->module && !twin->is_gone) {
        CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
        set_loading(true, &mode);
        twin_driver.cuModuleUnload(twin->module);
        set_loading(false, &mode);
    }
    if (twin->board)
        board_unassign(twin->board, twin->bytes);
    cubins_release(twin->bytes);
    patch_free(&twin->patch);
    free(twin);
}

/* In the stream's order, the twin gets what the kernel would have read. */
static bool copy_constants(const struct twin *twin, CUstream stream, struct why *why)
{
    size_t count;
    const struct constant *constants = constants_of(twin, &count);
    for (size_t i = 0; i < count; i++) {
        if (!DRIVER(why, cuMemcpyDtoDAsync_v2, constants[i].to, constants[i].from,
                    constants[i].size, stream))
            return false;
    }
    return true;
}

static bool can_run(const struct twin *twin, CUstream stream, struct why *why)
{
    CUstreamCaptureStatus status;
    if (twin->is_orphan)
        return REFUSE(why, UNLOADED);
    if (!twin->pair.twin)
        return REFUSE(why, "its twin is not loaded");
    return DRIVER(why, cuStreamIsCapturing, stream, &status) &&
           (status == CU_STREAM_CAPTURE_STATUS_NONE || REFUSE(why, "its stream is being captured"));
}

struct twin_run *twin_begin(struct twin *twin, const struct twin_launch *launch,
                            CUfunction *instead, struct why *why)
{
    if (!can_run(twin, launch->stream, why))
        return NULL;
    struct twin_run *run =
        run_begin(twin->board, launch->stream, &twin->patch.legend, launch->arguments, why);
    if (!run)
        return NULL;
    if (!pair_fits(&twin->pair, launch, why) || !copy_constants(twin, launch->stream, why) ||
        !run_ready(run, why)) {
        run_cancel(run);
        return NULL;
    }
    *instead = twin->pair.twin;
    return run;
}

void twin_end(struct twin_run *run)
{
    run_end(run);
}

bool twin_poll(struct twin_run *run, struct twin_counts *counts)
{
    return run_poll(run, counts);
}
