#include "roofline/model/twin_check.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "roofline/model/hidden_child.h"

#define CHECK_SECONDS 60
#define SELFTEST "`roof selftest --source software`"

/* All that the check gets of the environment: where files are, and which GPUs can be reached. */
static const char *const passed_on[] = {
    "HOME",
    "XDG_CACHE_HOME",
    "TMPDIR",
    "PATH",
    "LD_LIBRARY_PATH",
    "CUDA_HOME",
    "CUDA_PATH",
    "CONDA_PREFIX",
    "VIRTUAL_ENV",
    "CUDA_CACHE_PATH",
    "CUDA_DEVICE_ORDER",
    "CUDA_VISIBLE_DEVICES",
    "CUDA_MPS_PIPE_DIRECTORY",
};
#define PASSED_ON (sizeof passed_on / sizeof *passed_on)

struct gpu_name {
    char text[48];
};

/* The checks that this process has run. Their verdicts may be kept nowhere else. */
static struct check {
    struct gpu_name name;
    struct roof_twin_verdict verdict;
    const struct check *next;
} const *_Atomic checks;

static struct gpu_name name_of(const struct roof_twin_gpu *gpu)
{
    struct gpu_name name;
    snprintf(name.text, sizeof name.text, ROOF_TWIN_GPU_NAME, gpu->major, gpu->minor,
             gpu->driver_version);
    return name;
}

static const struct check *own_check(const struct roof_twin_gpu *gpu)
{
    struct gpu_name name = name_of(gpu);
    const struct check *check = checks;
    while (check && strcmp(check->name.text, name.text) != 0)
        check = check->next;
    return check;
}

struct roof_twin_verdict roof_twins_known(const struct roof_twin_gpu *gpu)
{
    if (gpu->major < 7)
        return roof_twin_verdict_make(ROOF_TWINS_FAILED, "the GPU is older than Volta");
    if (gpu->major == 9 && gpu->minor == 0)
        return roof_twin_verdict_make(ROOF_TWINS_PASSED, "this chip needs no check");
    const struct check *check = own_check(gpu);
    return check ? check->verdict : roof_twin_verdict_load(name_of(gpu).text);
}

/* Unlike dladdr(), the kernel's list has the real path, also after a change of working folder. */
static bool find_own_folder(char folder[PATH_MAX])
{
    FILE *maps = fopen("/proc/self/maps", "re");
    uintptr_t own = (uintptr_t)find_own_folder;
    bool found = false;
    for (char line[PATH_MAX + 128], *rest; maps && !found && fgets(line, sizeof line, maps);) {
        const char *first = strchr(line, '/'), *last = strrchr(line, '/');
        found = first && strtoumax(line, &rest, 16) <= own && own < strtoumax(rest + 1, NULL, 16);
        if (found)
            snprintf(folder, PATH_MAX, "%.*s", (int)(last - first), first);
    }
    if (maps)
        fclose(maps);
    return found;
}

/* Beside libroof.so in a build tree, or where it is installed. */
static bool find_command(char path[PATH_MAX])
{
    static const char *const places[] = {".", ROOF_LIB_TO_BIN};
    char folder[PATH_MAX];
    if (!find_own_folder(folder))
        return false;
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        struct stat status;
        if (snprintf(path, PATH_MAX, "%s/%s/roof", folder, places[i]) < PATH_MAX &&
            stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return true;
    }
    return false;
}

static void add_variable(char **environment, const char *name, const char *value)
{
    while (*environment)
        environment++;
    if (value && asprintf(environment, "%s=%s", name, value) < 0)
        *environment = NULL;
}

static struct roof_twin_verdict run_check(const struct roof_twin_gpu *gpu)
{
    char command[PATH_MAX];
    if (!find_command(command))
        return roof_twin_verdict_make(ROOF_TWINS_UNKNOWN,
                                      "the roof command is not installed with libroof.so");
    char *environment[PASSED_ON + 3] = {NULL};
    for (size_t i = 0; i < PASSED_ON; i++)
        add_variable(environment, passed_on[i], getenv(passed_on[i]));
    add_variable(environment, "ROOF_CUPTI", gpu->cupti ? gpu->cupti : getenv("ROOF_CUPTI"));
    add_variable(environment, ROOF_TWIN_CHECK_VARIABLE, name_of(gpu).text);
    char *arguments[] = {command,    "selftest",        "--source", "software",
                         "--device", (char *)gpu->uuid, NULL};
    struct roof_hidden_child child = {arguments, environment, .seconds = CHECK_SECONDS};
    int error = roof_hidden_child_run(&child);
    for (char **variable = environment; *variable; variable++)
        free(*variable);

    if (error == ETIMEDOUT)
        return roof_twin_verdict_make(ROOF_TWINS_UNKNOWN, "it took over %d s", CHECK_SECONDS);
    struct roof_twin_verdict verdict = roof_twin_verdict_make(
        ROOF_TWINS_UNKNOWN, "%s: %s", command, error ? strerror(error) : "it gave no verdict");
    roof_twin_verdict_parse(child.output, &verdict);
    return verdict;
}

static struct roof_twin_verdict check_once(const struct roof_twin_gpu *gpu)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int could_be_cancelled;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &could_be_cancelled);
    pthread_mutex_lock(&lock);
    struct check *check = own_check(gpu) ? NULL : malloc(sizeof *check);
    if (check) {
        *check = (struct check){name_of(gpu), run_check(gpu), checks};
        checks = check;
    }
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(could_be_cancelled, NULL);
    return roof_twins_known(gpu);
}

static void explain(const struct roof_twin_verdict *verdict, char *why, size_t size)
{
    if (verdict->outcome == ROOF_TWINS_FAILED)
        snprintf(why, size,
                 "twins failed their check on this kind of GPU: %s. " SELFTEST " checks again",
                 verdict->reason);
    else if (*verdict->reason)
        snprintf(why, size,
                 "twins need a check on this kind of GPU, which could not be made: %s. "
                 "Run " SELFTEST " once while the GPU is free",
                 verdict->reason);
    else
        snprintf(why, size, "twins need a check on this kind of GPU. Run " SELFTEST " once");
}

bool roof_twins_allowed(const struct roof_twin_gpu *gpu, bool may_check, char *why, size_t size)
{
    if (getenv(ROOF_TWIN_CHECK_VARIABLE))
        return true;
    int saved_errno = errno;
    struct roof_twin_verdict verdict = roof_twins_known(gpu);
    if (verdict.outcome == ROOF_TWINS_UNKNOWN && may_check)
        verdict = check_once(gpu);
    if (gpu->major < 7)
        snprintf(why, size, "twins need a Volta or later GPU");
    else if (verdict.outcome != ROOF_TWINS_PASSED)
        explain(&verdict, why, size);
    errno = saved_errno;
    return verdict.outcome == ROOF_TWINS_PASSED;
}
