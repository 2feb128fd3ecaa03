#include "roofline/model/cache.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *roof_cache_path(const char *name)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    bool in_home = !cache || !*cache;
    const char *base = in_home ? getenv("HOME") : cache;
    char *path;
    if (!base || strchr(name, '/') ||
        asprintf(&path, "%s%s/roof/%s", base, in_home ? "/.cache" : "", name) < 0)
        return NULL;
    return path;
}
