#include "collector/attach/environment.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/log.h"

#define SEPARATORS ": "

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

static bool set_unless_taken(const char *variable, const char *path)
{
    const char *value = getenv(variable);
    if (value && *value && strncmp(file_name(value), "libroof", strlen("libroof")) != 0)
        return false;
    if (!value || strcmp(value, path) != 0)
        setenv(variable, path, 1);
    return true;
}

void environment_announce(void)
{
    static const char anchor;
    Dl_info library;
    char path[PATH_MAX];
    if (!dladdr(&anchor, &library) || !realpath(library.dli_fname, path))
        return;
    make_preload_absolute(library.dli_fname, path);
    if (set_unless_taken("CUDA_INJECTION64_PATH", path))
        set_unless_taken("NVTX_INJECTION64_PATH", path);
    else
        log_message("CUDA_INJECTION64_PATH names another tool, %s, and the driver loads only one: "
                    "roof stays out",
                    getenv("CUDA_INJECTION64_PATH"));
}
