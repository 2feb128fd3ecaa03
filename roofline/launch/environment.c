#include "roofline/launch/environment.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "roofline/model/options.h"
#include "roofline/support/memory.h"
#include "roofline/support/output.h"
#include "roofline/support/say.h"

/* The loader splits LD_PRELOAD at the first two and expands the third, with no way to quote. */
#define NOT_IN_PRELOAD " :$"

static bool failed(const char *action, const char *path)
{
    roof_say("can't %s %s: %s", action, path, strerror(errno));
    return false;
}

static void set_and_free(const char *variable, char *value)
{
    setenv(variable, value, 1);
    free(value);
}

/* Finds out now, rather than after a long run, that its result could not be saved. */
static bool check_output(const char *output)
{
    struct stat status;
    /* A script may open the descriptor only later. */
    if (roof_output_descriptor(output) >= 0)
        return true;
    if (stat(output, &status) == 0) {
        errno = EISDIR;
        if (!S_ISREG(status.st_mode))
            return !S_ISDIR(status.st_mode) || failed("write", output);
    }
    /* The part before the first placeholder names a folder that every process needs. */
    const char *slash = memrchr(output, '/', strcspn(output, "%"));
    char *folder = roof_format("%.*s.", slash ? (int)(slash - output + 1) : 0, output);
    bool writable = access(folder, W_OK | X_OK) == 0 || failed("write", output);
    free(folder);
    return writable;
}

/* The program may change its working folder before the collector opens anything. */
static bool set_absolute(const char *variable, const char *path, bool is_pattern)
{
    if (*path == '/')
        return true;
    char *folder = getcwd(NULL, 0);
    if (!folder)
        return failed("find the working folder for", path);
    char *escaped = is_pattern ? roof_output_pattern_of(folder) : roof_format("%s", folder);
    set_and_free(variable, roof_format("%s/%s", strcmp(folder, "/") == 0 ? "" : escaped, path));
    free(escaped);
    free(folder);
    return true;
}

/* A child that drops to another user can follow the link in the folder, but not list its files. */
static bool make_folder(struct roof_environment *environment)
{
    const char *bases[] = {getenv("TMPDIR"), "/tmp", "/dev/shm"};
    for (size_t i = 0; i < sizeof bases / sizeof *bases; i++) {
        if (!bases[i] || *bases[i] != '/' || strpbrk(bases[i], NOT_IN_PRELOAD))
            continue;
        char *folder = roof_format("%s/roof-XXXXXX", bases[i]);
        if (mkdtemp(folder)) {
            chmod(folder, 0711);
            environment->folder = folder;
            return true;
        }
        free(folder);
    }
    return failed("make a temporary folder in", "$TMPDIR, /tmp or /dev/shm");
}

/* Ours goes last, because a sanitizer's runtime insists on being first. */
static bool set_preload(struct roof_environment *environment, const char *library)
{
    if (strpbrk(library, NOT_IN_PRELOAD)) {
        environment->link_path = roof_format("%s/libroof.so", environment->folder);
        if (symlink(library, environment->link_path) != 0)
            return failed("create", environment->link_path);
        library = environment->link_path;
    }
    const char *others = getenv("LD_PRELOAD");
    set_and_free("LD_PRELOAD", others && *others ? roof_format("%s:%s", others, library)
                                                 : roof_format("%s", library));
    return true;
}

/* The driver and NVTX load the library by these, also where the loader preloads nothing. */
static void set_injection(const char *variable, const char *library)
{
    const char *other = getenv(variable);
    if (other && *other && strcmp(other, library) != 0)
        roof_say("%s takes one tool, so %s is left out of this run", variable, other);
    setenv(variable, library, 1);
}

bool roof_environment_prepare(struct roof_environment *environment, const char *library,
                              const char *output, const char *cupti)
{
    *environment = (struct roof_environment){0};
    set_injection("CUDA_INJECTION64_PATH", library);
    set_injection("NVTX_INJECTION64_PATH", library);
    return check_output(output) && set_absolute("ROOF_OUTPUT", output, true) &&
           (!cupti || !strchr(cupti, '/') || set_absolute("ROOF_CUPTI", cupti, false)) &&
           make_folder(environment) && set_preload(environment, library);
}

void roof_environment_remove(struct roof_environment *environment)
{
    char *paths[] = {environment->link_path, environment->folder};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        if (paths[i])
            remove(paths[i]);
        free(paths[i]);
    }
    *environment = (struct roof_environment){0};
}
