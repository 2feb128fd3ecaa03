/*
 * For CUDA_INJECTION64_PATH: launches twins in the place of all kernels. TWINS_LOG names a file,
 * which gets a line of JSON for each event, and TWINS_CUBINS a folder for the cubins.
 *
 * TWINS_PLAN has a letter for each launch of a kernel, and then starts again: `b` is bare, `a` an
 * arithmetic twin and `f` one with the footprint. TWINS_HABITS is for twin_request, and
 * TWINS_NO_RECORDS runs off the timing. Beyond TWINS_MOST twins, all are freed, which leaves room
 * for cubins. A program can change its plan with twins_check_set().
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/map.h"
#include "collector/twins/twins.h"
#include "tests/gpu/twins/inject.h"

#define EXPORT __attribute__((visibility("default")))
#define MOST_PENDING 256

struct kernel {
    struct kernel *next;
    CUfunction function;
    unsigned number, unloads, launches;
    struct made {
        struct twin *twin;
        struct why why;
    } made[2][8]; /* by footprint and habits */
    char symbol[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char plan[16] = "f";
static unsigned habits, only, kernel_count, twin_count;
static bool is_new; /* the twin that is being launched */
static bool waits = true;
static atomic_uint unloads;
static struct map by_handle;
static struct kernel *kernels;
static struct pending {
    struct twin_run *run;
    uint32_t id;
} pending[MOST_PENDING];

/* Returns a free place, or NULL. */
static struct pending *poll_all(void)
{
    struct pending *free_place = NULL;
    for (struct pending *launch = pending; launch < pending + MOST_PENDING; launch++) {
        struct twin_counts counts;
        if (launch->run && twin_poll(launch->run, &counts)) {
            note_counts(launch->id, &counts);
            launch->run = NULL;
        }
        free_place = launch->run ? free_place : launch;
    }
    return free_place;
}

static void free_twins(void)
{
    if (calls.cuCtxSynchronize() != CUDA_SUCCESS)
        return;
    poll_all();
    twin_count = 0;
    for (struct kernel *kernel = kernels; kernel; kernel = kernel->next) {
        for (size_t i = 0; i < sizeof kernel->made / sizeof **kernel->made; i++) {
            struct made *made = &kernel->made[i / 8][i % 8];
            if (made->twin)
                twin_free(made->twin);
            *made = (struct made){0};
        }
    }
}

static struct kernel *kernel_of(CUfunction handle, const char *symbol)
{
    struct kernel *kernel = map_get(&by_handle, (uintptr_t)handle);
    if (kernel && kernel->unloads == unloads)
        return kernel;
    twins_expect_module();
    CUfunction function = name_module_of(handle);
    if (!symbol && twin_driver.cuFuncGetName(&symbol, function))
        return NULL;
    kernel = calloc(1, sizeof *kernel + strlen(symbol) + 1);
    if (!kernel)
        abort();
    *kernel = (struct kernel){
        .next = kernels, .function = function, .number = ++kernel_count, .unloads = unloads};
    memcpy(kernel->symbol, symbol, strlen(symbol));
    kernels = kernel;
    map_put(&by_handle, (uintptr_t)handle, kernel);
    note_kernel(kernel->number, symbol);
    return kernel;
}

static void make(const struct kernel *kernel, CUcontext context, char kind, struct made *made)
{
    struct twin_request request = {context, kernel->function, kernel->symbol, kind == 'f', habits};
    const char *most = getenv("TWINS_MOST");
    if (most && ++twin_count > strtoul(most, NULL, 0))
        free_twins();
    for (int tries = 0; tries < 2; tries++) {
        struct gauges before = gauges_read();
        struct twin *twin = twin_prepare(&request, &made->why);
        struct twin_cost cost = twin ? twin_cost(twin) : (struct twin_cost){0};
        struct gauges between = gauges_read();
        save_twins_as(kernel->number, kind, habits);
        if (twin && !twin_load(twin, &made->why)) {
            twin_free(twin);
            twin = NULL;
        }
        if (twin || strcmp(made->why.text, AT_THE_LIMIT) != 0) {
            note_twin(kernel->number, kind, habits, twin ? "" : made->why.text, cost,
                      (struct gauges[]){before, between, gauges_read()});
            made->twin = twin;
            return;
        }
        free_twins();
    }
}

static struct bytes arguments_of(const struct call *call, CUfunction function)
{
    static uint8_t bytes[32768];
    size_t end = 0, offset, size;
    const void *buffer = NULL;
    for (void **extra = call->extra; extra && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = extra[1];
        else
            end = *(size_t *)extra[1];
    }
    if (buffer)
        return (struct bytes){buffer, end};
    for (size_t i = 0; call->parameters && !calls.cuFuncGetParamInfo(function, i, &offset, &size);
         i++) {
        memcpy(bytes + offset, call->parameters[i], size);
        end = offset + size;
    }
    return (struct bytes){bytes, end};
}

/* The lock is held from here to the launch's end. */
struct twin_run *before_launch(struct call *call)
{
    pthread_mutex_lock(&lock);
    struct kernel *kernel = kernel_of(*call->function, call->symbol);
    if (!kernel)
        return NULL;
    char kind = plan[kernel->launches++ % strlen(plan)];
    if (only && only != kernel->number)
        kind = 'b';
    struct made *made = &kernel->made[kind == 'f'][habits];
    is_new = kind != 'b' && !made->twin && !*made->why.text;
    if (is_new)
        make(kernel, call->context, kind, made);

    struct why why = {""};
    struct twin_run *run = NULL;
    call->launch.arguments = arguments_of(call, kernel->function);
    if (kind != 'b' && !made->twin)
        why = made->why;
    else if (kind != 'b')
        run = twin_begin(made->twin, &call->launch, call->function, &why);
    note_launch(call, kernel->number, kind, habits, why.text, kernel->launches == 1);
    return run;
}

void after_launch(const struct call *call, struct twin_run *run, CUresult result)
{
    if (run) {
        twin_end(run);
        struct pending *place = poll_all();
        if (!place && calls.cuCtxSynchronize() == CUDA_SUCCESS)
            place = poll_all();
        if (!place)
            abort();
        *place = (struct pending){run, call->id};
        /* So a launch that is noted without an end is the one that crashed or hangs. */
        if ((waits || is_new) && result == CUDA_SUCCESS)
            result = calls.cuStreamSynchronize(call->launch.stream);
        note_end(call->id, result);
        poll_all();
    }
    pthread_mutex_unlock(&lock);
}

void after_unload(void)
{
    unloads++;
}

/* `kernel` is the number of the only one that gets twins, or 0. */
EXPORT void twins_check_set(const char *letters, unsigned new_habits, unsigned kernel, int wait);
void twins_check_set(const char *letters, unsigned new_habits, unsigned kernel, int wait)
{
    pthread_mutex_lock(&lock);
    snprintf(plan, sizeof plan, "%s", letters);
    habits = new_habits % 8;
    only = kernel;
    waits = wait;
    pthread_mutex_unlock(&lock);
}

/* Writes out all that has ended. */
EXPORT void twins_check_flush(void);
void twins_check_flush(void)
{
    pthread_mutex_lock(&lock);
    poll_all();
    pthread_mutex_unlock(&lock);
    records_flush();
}

EXPORT int InitializeInjection(void);
int InitializeInjection(void)
{
    const char *letters = getenv("TWINS_PLAN"), *number = getenv("TWINS_HABITS");
    if (letters)
        twins_check_set(letters, number ? (unsigned)strtoul(number, NULL, 0) : 0, 0, true);
    callbacks_subscribe();
    notes_open();
    atexit(twins_check_flush);
    return 1;
}
