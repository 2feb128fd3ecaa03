#include "collector/attach/environment.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/log.h"

#define SEPARATORS ": "
#define CUDA_VARIABLE "CUDA_INJECTION64_PATH"
#define NVTX_VARIABLE "NVTX_INJECTION64_PATH"

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The loader splits LD_PRELOAD at spaces and colons, so a path with one can't be put there. */
static void make_preload_absolute(const char *loaded_as, const char *path)
{
    const char *preload = getenv("LD_PRELOAD");
    for (const char *entry = preload; entry && *(entry += strspn(entry, SEPARATORS));) {
        size_t length = strcspn(entry, SEPARATORS);
        char word[PATH_MAX], *changed;
        snprintf(word, sizeof word, "%.*s", (int)length, entry);
        if (*word != '/' && strcmp(file_name(word), file_name(loaded_as)) == 0 &&
            asprintf(&changed, "%.*s%s%s", (int)(entry - preload), preload,
                     strpbrk(path, SEPARATORS) ? "" : path, entry + length) >= 0) {
            setenv("LD_PRELOAD", changed, 1);
            free(changed);
            return;
        }
        entry += length;
    }
}

static bool names_roof(const char *variable)
{
    const char *value = getenv(variable);
    return value && strncmp(file_name(value), "libroof", strlen("libroof")) == 0;
}

static bool is_taken(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value && !names_roof(variable);
}

static bool set_unless_taken(const char *variable, const char *path)
{
    const char *value = getenv(variable);
    if (is_taken(variable))
        return false;
    if (!value || strcmp(value, path) != 0)
        setenv(variable, path, 1);
    return true;
}

static bool find_library(Dl_info *library, char path[PATH_MAX])
{
    static const char anchor;
    return dladdr(&anchor, library) && realpath(library->dli_fname, path);
}

bool environment_asks_for_run(void)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    bool is_global = dlsym(program, "roof_hook_region_end");
    dlerror();
    dlclose(program);
    return is_global || names_roof(CUDA_VARIABLE);
}

const char *environment_other_tool(void)
{
    return is_taken(CUDA_VARIABLE) ? getenv(CUDA_VARIABLE) : NULL;
}

void environment_announce(void)
{
    Dl_info library;
    char path[PATH_MAX];
    if (!find_library(&library, path))
        return;
    make_preload_absolute(library.dli_fname, path);
    if (set_unless_taken(CUDA_VARIABLE, path))
        set_unless_taken(NVTX_VARIABLE, path);
    else
        log_message(CUDA_VARIABLE " names another tool, %s, and the driver loads only one: "
                                  "roof stays out",
                    environment_other_tool());
}

void environment_announce_to_nvtx(void)
{
    Dl_info library;
    char path[PATH_MAX];
    if (find_library(&library, path))
        set_unless_taken(NVTX_VARIABLE, path);
}
