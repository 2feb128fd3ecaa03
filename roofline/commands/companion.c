#include "roofline/commands/companion.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "roofline/diagnosis/cupti_search.h"
#include "roofline/diagnosis/files.h"

/* pip puts the helper programs into the Python package. */
static char *find_in_package(const char *home, const char *name)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "/.." ROOF_PYTHON_PACKAGE "/libexec/%s", name);
    glob_t matches = roof_file_glob(home, pattern);
    char *found = matches.gl_pathc ? realpath(matches.gl_pathv[0], NULL) : NULL;
    globfree(&matches);
    return found;
}

char *roof_companion_path(const char *name)
{
    static const char *const folders[] = {".", ROOF_BIN_TO_LIB, ROOF_BIN_TO_LIBEXEC};
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        return NULL;
    const char *home = dirname(self);
    char *found = NULL;
    for (size_t i = 0; !found && i < sizeof folders / sizeof *folders; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s/%s", home, folders[i], name);
        found = realpath(path, NULL);
    }
    if (!found)
        found = find_in_package(home, name);
    free(self);
    return found;
}
