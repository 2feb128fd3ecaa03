#include "collector/origins/call_names.h"

#include <fnmatch.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/loaded_file.h"
#include "collector/base/map.h"
#include "collector/code/demangle.h"
#include "collector/origins/call_stack.h"

#ifdef ROOF_HAVE_LIBBACKTRACE
#include <backtrace.h>

/* What lies between the user's code and the driver: libraries, functions and source files. */
#define OTHERS_LIBRARIES                                                                           \
    "lib@(cuda|cudart|cupti|cublas*|cudnn*|cufft*|curand|cusolver*|cusparse*|cutensor*|nccl|npp*|" \
    "nvidia-*|nvinfer*|nvomp|acc*|gomp|omp*|torch*|c10*|c|stdc++|[at]san).so*"
#define OTHERS_FUNCTIONS                                                                           \
    "@(cuda?(Graph)@(Launch|Add)*|__cuda*|libcu*_static_*|__device_stub_*|__wrapper__device_stub_" \
    "*|"                                                                                           \
    "_start|__interceptor_*|?(* )@(thrust|cub|cutlass|std|Kokkos)::*|* cudaLaunch*)"
#define OTHERS_FILES                                                                               \
    "@(/usr/include/*|/usr/lib/*|*/include/@(cuda*|crt/*|cccl/*|thrust/*|cub/*|c++/*)|*.stub.c)"

struct search {
    const char *kernel; /* its readable name */
    const char *symbol;
    struct launch_origin found;
    bool is_done;
};

static bool matches(const char *pattern, const char *text)
{
    return text && fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static void ignore_error(void *data, const char *message, int number)
{
    (void)data, (void)message, (void)number;
}

static void take_symbol(void *search, uintptr_t address, const char *symbol, uintptr_t start,
                        uintptr_t size)
{
    (void)address, (void)start, (void)size;
    ((struct search *)search)->symbol = symbol;
}

/* The compiler's copies of a function have a suffix, such as ".constprop.0". */
static char *name_of(const char *symbol)
{
    char *own = strndup(symbol, strcspn(symbol, ".")), *name = own ? readable_name(own) : NULL;
    free(own);
    return name;
}

/* nvcc launches a kernel from a function with the kernel's name. One that is inlined may lack the
 * name's scopes. */
static bool is_kernel(const char *name, const char *kernel)
{
    size_t length = strlen(name), whole = strlen(kernel);
    return length <= whole && strcmp(kernel + whole - length, name) == 0 &&
           (length == whole || kernel[whole - length - 1] == ':');
}

/* For each function at an address, from the innermost of those that were inlined. */
static int take_function(void *argument, uintptr_t address, const char *file, int line,
                         const char *symbol)
{
    (void)address;
    struct search *search = argument;
    symbol = symbol ? symbol : search->symbol;
    char *name = symbol ? name_of(symbol) : NULL;
    search->is_done = name && !matches(OTHERS_FUNCTIONS, name) && !matches(OTHERS_FILES, file) &&
                      !is_kernel(name, search->kernel);
    if (search->is_done) {
        search->found.operation = origin_text(name);
        search->found.line = file ? origin_line(file, line) : NULL;
    }
    free(name);
    return search->is_done;
}

/*
 * libbacktrace would read the debug information of every loaded file, under the loader's lock, and
 * miss the files that come later. So the linker sends its call here, and it is shown a single file.
 */
static _Thread_local struct dl_phdr_info *only_file;

typedef int file_visitor(struct dl_phdr_info *, size_t, void *);
int each_loaded_file(file_visitor *visit, void *argument) __asm__("__real_dl_iterate_phdr");
int each_shown_file(file_visitor *visit, void *argument) __asm__("__wrap_dl_iterate_phdr");

int each_shown_file(file_visitor *visit, void *argument)
{
    return only_file ? visit(only_file, sizeof *only_file, argument)
                     : each_loaded_file(visit, argument);
}

static void search_call(struct search *search, uintptr_t address)
{
    static struct map states;
    struct loaded_file file;
    if (!loaded_file_at(address, &file) || matches(OTHERS_LIBRARIES, basename(file.path)))
        return;
    uint64_t key = hash_text(file.base, file.path);
    struct backtrace_state *state = map_get(&states, key);
    if (!state && !((state = backtrace_create_state(NULL, false, ignore_error, NULL)) &&
                    map_put(&states, key, state)))
        return;
    search->symbol = NULL;
    only_file = &(struct dl_phdr_info){.dlpi_addr = file.base, .dlpi_name = file.path};
    backtrace_syminfo(state, address, take_symbol, ignore_error, search);
    only_file = NULL;
    if (!backtrace_pcinfo(state, address, take_function, ignore_error, search))
        take_function(search, address, NULL, 0, NULL);
}

static struct launch_origin caller_of(const struct call_stack *calls, const char *kernel)
{
    char *name = readable_name(kernel);
    struct search search = {.kernel = name};
    for (int i = 0; name && i < calls->count && !search.is_done; i++)
        search_call(&search, (uintptr_t)calls->returns[i] - 1);
    free(name);
    return search.found;
}
#else
static struct launch_origin caller_of(const struct call_stack *calls, const char *kernel)
{
    (void)calls, (void)kernel;
    return NO_ORIGIN;
}
#endif

const struct launch_origin *call_names_fill(const struct launch_origin *origin, const char *kernel)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct map by_calls;
    if (!origin->calls)
        return origin;
    uint64_t key = hash_text((uintptr_t)origin, kernel);
    pthread_mutex_lock(&lock);
    const struct launch_origin *named = map_get(&by_calls, key);
    if (!named) {
        struct launch_origin caller = caller_of(origin->calls, kernel), filled = *origin;
        filled.operation = origin->operation ? origin->operation : caller.operation;
        filled.line = caller.line;
        filled.calls = NULL;
        named = origin_keep(filled);
        map_put(&by_calls, key, (void *)named);
    }
    pthread_mutex_unlock(&lock);
    return named;
}
