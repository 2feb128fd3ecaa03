/*
 * CUPTI takes one subscriber, and tells the first nothing about a second. So the program's own
 * subscription passes through here, unchanged, and a refusal that roof caused is named.
 */
#include <dlfcn.h>
#include <stddef.h>

#include "collector/attach/lifecycle.h"
#include "collector/base/log.h"

#define EXPORT __attribute__((visibility("default")))

enum {
    NOT_INITIALIZED = 15,
    OTHER_SUBSCRIBER = 39,
};

EXPORT int cuptiSubscribe(void *subscriber, void *callback, void *argument);
EXPORT int cuptiSubscribe_v2(void *subscriber, void *callback, void *argument, void *options);

/* A library that was opened privately, as Python's are, has its CUPTI outside the global scope. */
static void *function_of_caller(const void *caller, const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);
    Dl_info file;
    void *library =
        !function && dladdr(caller, &file) ? dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (library) {
        function = dlsym(library, name);
        dlclose(library);
    }
    return function;
}

static int noted(int result)
{
    if (result == OTHER_SUBSCRIBER && lifecycle_is_subscribed())
        log_once("the program starts another profiler, such as torch.profiler, and CUPTI serves "
                 "one at a time. "
                 "It gets no GPU events while roof runs: turn it off, or run without roof.");
    return result;
}

int cuptiSubscribe(void *subscriber, void *callback, void *argument)
{
    __typeof__(cuptiSubscribe) *real;
    *(void **)&real = function_of_caller(__builtin_return_address(0), __func__);
    return real ? noted(real(subscriber, callback, argument)) : NOT_INITIALIZED;
}

int cuptiSubscribe_v2(void *subscriber, void *callback, void *argument, void *options)
{
    __typeof__(cuptiSubscribe_v2) *real;
    *(void **)&real = function_of_caller(__builtin_return_address(0), __func__);
    return real ? noted(real(subscriber, callback, argument, options)) : NOT_INITIALIZED;
}
