#include "collector/base/libraries.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "collector/base/settings.h"

#define DRIVER_NAME(name, ...) #name,

struct driver_functions driver;
struct cupti_functions cupti;
struct libraries libraries;

static _Thread_local struct failure first_failure;
static char problem[PATH_MAX + 128];

const char *library_bind(void *library, const char *const *names, void *table)
{
    for (size_t i = 0; names[i]; i++) {
        void *function = dlsym(library, names[i]);
        if (!function)
            return names[i];
        memcpy((char *)table + i * sizeof function, &function, sizeof function);
    }
    return NULL;
}

const char *libraries_load_driver(void)
{
    static const char *const names[] = {DRIVER_FUNCTIONS(DRIVER_NAME) NULL};
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return dlerror();
    const char *missing = library_bind(library, names, &driver);
    if (!driver.cuGraphChildGraphNodeGetGraph) {
        snprintf(problem, sizeof problem, "the driver has no %s: roof needs driver 525 or later",
                 missing);
        return problem;
    }
    libraries.driver = library;
    driver.cuDriverGetVersion(&libraries.driver_version);
    return NULL;
}

/* CUPTI asks for its companions by their bare names, and must get those of its own release. */
static void *load_beside(const char *cupti_path, const char *name)
{
    const char *slash = strrchr(cupti_path, '/');
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - cupti_path) : 0, cupti_path,
             name);
    return dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

const char *libraries_load_cupti(void)
{
    static const char *const names[] = {CUPTI_FUNCTIONS(FUNCTION_NAME) NULL};
    libraries.cupti = roof_cupti_open(settings.options.cupti, ROOF_BUILT_WITH_CUPTI,
                                      libraries.driver_version, &libraries.found);
    if (!libraries.cupti)
        return libraries.found.error;
    const char *missing = library_bind(libraries.cupti, names, &cupti);
    if (missing) {
        snprintf(problem, sizeof problem, "%s has no %s: roof needs CUPTI 12.0 or later",
                 libraries.found.path, missing);
        return problem;
    }
    if (settings.options.mode != ROOF_MODE_TIME && settings.options.source != ROOF_SOURCE_SOFTWARE)
        libraries.nvperf = load_beside(libraries.found.path, "libnvperf_host.so");
    if (settings.options.mode == ROOF_MODE_AUTO)
        libraries.checkpoint = load_beside(libraries.found.path, "libcheckpoint.so");
    return NULL;
}

bool call_succeeded(const char *call, int result)
{
    if (result != 0 && !first_failure.call)
        first_failure = (struct failure){call, result};
    return result == 0;
}

struct failure failure_take(void)
{
    struct failure failure = first_failure;
    first_failure = (struct failure){0};
    return failure;
}
