#include "roofline/diagnosis/cupti_search.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/diagnosis/files.h"
#include "roofline/diagnosis/program.h"

/* Some wheels add a hash to the name. */
#define LIBRARY "/libcupti*.so.[0-9]*"
#define IN_PACKAGES "/{nvidia/cuda_cupti,nvidia/cu[0-9]*,torch}/lib" LIBRARY
#define IN_TOOLKIT "/{lib64,lib,extras/CUPTI/lib64,targets/*/lib}" LIBRARY

/* The sonames to ask the loader for. */
enum {
    OLDEST_MAJOR = 12,
    NEWEST_MAJOR = 15
};

/* As cuptiGetVersion counts. */
enum {
    VERSION_11_8 = 18,
    VERSION_12_0 = 19,
    VERSIONS_PER_MAJOR = 10000 /* from 13.0 */
};

struct candidate {
    char *path;
    int major;
    int place; /* in the order of the search; copies from one pattern share it */
    bool too_new, matches_runtime;
};

struct search {
    struct candidate *candidates;
    size_t count;
    int place;
    int runtime_major;
    char python[16]; /* the library folder's name, as a pattern; "" in other programs */
};

/* The number after ".so.", or 0 if it is none or a year, as in libcupti.so.2024.1.1. */
static int major_of(const char *path)
{
    const char *suffix = strstr(basename(path), ".so.");
    long major = suffix ? strtol(suffix + 4, NULL, 10) : 0;
    return major > 0 && major < 100 ? (int)major : 0;
}

static bool is_named(const char *path, const char *start)
{
    return strncmp(basename(path), start, strlen(start)) == 0;
}

static void add(struct search *search, const char *path)
{
    struct candidate *grown = reallocarray(search->candidates, search->count + 1, sizeof *grown);
    if (!grown)
        return;
    search->candidates = grown;
    grown[search->count] =
        (struct candidate){.path = strdup(path), .major = major_of(path), .place = search->place};
    if (grown[search->count].path)
        search->count++;
}

static void look_in(struct search *search, const char *folder, const char *pattern)
{
    if (!folder || !*folder)
        return;
    search->place++;
    glob_t found = roof_file_glob(folder, pattern);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (major_of(found.gl_pathv[i]))
            add(search, found.gl_pathv[i]);
    }
    globfree(&found);
}

static void look_along(struct search *search, const char *variable, const char *pattern)
{
    const char *value = getenv(variable);
    char *folders = value ? strdup(value) : NULL;
    for (char *rest = folders; rest;)
        look_in(search, strsep(&rest, ":"), pattern);
    free(folders);
}

/* Cuts the last `levels` names off a path, in place. */
static char *climb(char *path, int levels)
{
    for (char *slash; path && levels-- && (slash = strrchr(path, '/'));)
        *slash = '\0';
    return path;
}

static void look_in_packages(struct search *search, const char *prefix)
{
    char pattern[256];
    snprintf(pattern, sizeof pattern, "/{lib,lib64,local/lib}/%s/{site,dist}-packages" IN_PACKAGES,
             *search->python ? search->python : "python3*");
    look_in(search, prefix, pattern);
}

static void look_in_prefix(struct search *search, const char *prefix)
{
    look_in_packages(search, prefix);
    look_in(search, prefix, IN_TOOLKIT);
}

/* In the order of Python's own search: PYTHONPATH, virtual environment, user, installation. */
static void look_in_python(struct search *search)
{
    char *interpreter = realpath("/proc/self/exe", NULL);
    if (!interpreter || !is_named(interpreter, "python")) {
        free(interpreter);
        return;
    }
    const char *name = basename(interpreter);
    snprintf(search->python, sizeof search->python, "python%.*s*",
             (int)strspn(name + 6, "0123456789.") % 8, name + 6);
    look_along(search, "PYTHONPATH", IN_PACKAGES);

    char *environment = climb(roof_program_self(), 2), user[PATH_MAX];
    glob_t marker = roof_file_glob(environment ? environment : "", "/pyvenv.cfg");
    if (marker.gl_pathc)
        look_in_prefix(search, environment);
    globfree(&marker);
    free(environment);

    const char *home = getenv("HOME"), *base = getenv("PYTHONUSERBASE");
    snprintf(user, sizeof user, "%s/.local", home ? home : "");
    look_in_packages(search, base ? base : user);
    look_in_prefix(search, climb(interpreter, 2));
    free(interpreter);
}

static int look_beside_package(struct dl_phdr_info *object, size_t size, void *search)
{
    (void)size;
    const char *end = strstr(object->dlpi_name, "-packages/");
    if (end && (is_named(object->dlpi_name, "libcu") || is_named(object->dlpi_name, "libtorch"))) {
        char *packages = strndup(object->dlpi_name, (size_t)(end - object->dlpi_name) + 9);
        look_in(search, packages, IN_PACKAGES);
        free(packages);
    }
    return 0;
}

static int look_beside_runtime(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    bool runtime = is_named(object->dlpi_name, "libcudart");
    if (runtime)
        search->runtime_major = major_of(object->dlpi_name);
    if (runtime || is_named(object->dlpi_name, "libtorch")) {
        char *folder = climb(strdup(object->dlpi_name), 1);
        look_in(
            search, folder,
            "{,/../../cuda_cupti/lib,/../extras/CUPTI/lib64,/../../../extras/CUPTI/lib64}" LIBRARY);
        free(folder);
    }
    return 0;
}

/* The loader's name for the file that holds this code: libroof.so, or "" for the command. */
static const char *own_name(void)
{
    Dl_info symbol;
    struct link_map *map;
    return dladdr1((void *)own_name, &symbol, (void **)&map, RTLD_DL_LINKMAP) ? map->l_name : "";
}

/* The wheel has bin/roof and libexec/roof/libroof.so under the environment's prefix. */
static void look_beside_wheel(struct search *search)
{
    const char *library = own_name();
    char *prefix = climb(realpath(*library ? library : "/proc/self/exe", NULL), *library ? 3 : 2);
    if (!prefix)
        return;
    glob_t found = roof_file_glob(prefix, ROOF_PYTHON_PACKAGE "/py.typed");
    for (size_t i = 0; i < found.gl_pathc; i++)
        look_in(search, climb(found.gl_pathv[i], 2), IN_PACKAGES);
    globfree(&found);
    free(prefix);
}

static void look_on_machine(struct search *search)
{
    look_along(search, "LD_LIBRARY_PATH", LIBRARY);
    search->place++;
    for (int major = OLDEST_MAJOR; major <= NEWEST_MAJOR; major++) {
        char soname[32];
        snprintf(soname, sizeof soname, "libcupti.so.%d", major);
        add(search, soname);
    }
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX",
                                            "VIRTUAL_ENV"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        look_in_prefix(search, getenv(variables[i]));

    char *link = roof_program_find("nvcc");
    char *nvcc = link ? realpath(link, NULL) : NULL;
    look_in(search, climb(nvcc, 2), IN_TOOLKIT);
    free(nvcc);
    free(link);

    look_in(search, "/usr/local/cuda", IN_TOOLKIT);
    look_in(search, "/usr/local", "/cuda?*" IN_TOOLKIT);
    look_in(search, "/opt/cuda", IN_TOOLKIT);
    look_in(search, "/usr/lib", "/*-linux-gnu" LIBRARY);
}

static int better_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->too_new != b->too_new)
        return a->too_new - b->too_new;
    if (a->place != b->place)
        return a->place - b->place;
    if (a->matches_runtime != b->matches_runtime)
        return b->matches_runtime - a->matches_runtime;
    return a->major != b->major ? b->major - a->major : strverscmp(b->path, a->path);
}

/* A library's file may have any name, but its soname has the major release. */
static int major_of_loaded(const struct link_map *map)
{
    ElfW(Addr) strings = 0, soname = 0;
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_SONAME)
            soname = entry->d_un.d_val;
    }
    return major_of(soname ? (const char *)(strings + soname) : map->l_name);
}

/*
 * From 13.2, every function of CUPTI goes through the driver, and in 13.2 it overflows the stack if
 * that fails. Only a call tells 13.2 from the other releases of 13.
 */
static void find_version(int (*get_version)(uint32_t *), int major, int driver_major,
                         struct roof_cupti_found *found)
{
    uint32_t version = 0;
    found->answers = (major != 13 || driver_major >= 13) && get_version(&version) == 0;
    found->version = (int)version;
    if (!found->answers && major >= 13)
        found->version = major * VERSIONS_PER_MAJOR;
    if (major == 12 && version == VERSION_11_8) /* So say 12.0 and 12.1. */
        found->version = VERSION_12_0;
}

/* On failure, the first error is the one that stays in `found`. */
static void *load(const char *path, int flags, int driver_major, struct roof_cupti_found *found)
{
    struct link_map *map;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | flags);
    int (*get_version)(uint32_t *) = library ? dlsym(library, "cuptiGetVersion") : NULL;
    if (!get_version || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0) {
        const char *error = dlerror();
        if (error && !*found->error)
            snprintf(found->error, sizeof found->error, "%s", error);
        if (library)
            dlclose(library);
        return NULL;
    }
    find_version(get_version, major_of_loaded(map), driver_major, found);
    snprintf(found->path, sizeof found->path, "%s", map->l_name);
    *found->error = '\0';
    return library;
}

static void *load_best(struct search *search, int driver_major, struct roof_cupti_found *found)
{
    for (size_t i = 0; i < search->count; i++) {
        struct candidate *candidate = &search->candidates[i];
        candidate->too_new = driver_major && candidate->major > driver_major;
        candidate->matches_runtime = candidate->major == search->runtime_major;
    }
    if (search->count)
        qsort(search->candidates, search->count, sizeof *search->candidates, better_first);
    void *library = NULL;
    for (size_t i = 0; i < search->count; i++) {
        char *path = search->candidates[i].path;
        if (!library) {
            bool had_error = *found->error;
            library = load(path, 0, driver_major, found);
            if (!had_error && !strchr(path, '/'))
                *found->error = '\0'; /* A soname is only a guess. */
        }
        free(path);
    }
    free(search->candidates);
    if (!library && !*found->error)
        snprintf(found->error, sizeof found->error,
                 "libcupti.so is not in the Python environment, the loader's path or a toolkit");
    return library;
}

static int find_held(struct dl_phdr_info *object, size_t size, void *path)
{
    (void)size;
    bool held =
        is_named(object->dlpi_name, "libcupti.so") || is_named(object->dlpi_name, "libcupti-");
    if (held)
        snprintf(path, PATH_MAX, "%s", object->dlpi_name);
    return held;
}

void *roof_cupti_open(const char *chosen, const char *built_with, int driver_version,
                      struct roof_cupti_found *found)
{
    *found = (struct roof_cupti_found){0};
    int driver_major = driver_version / 1000;
    char held[PATH_MAX] = "";
    dl_iterate_phdr(find_held, held);
    if (chosen && *chosen) {
        void *library = load(chosen, *held ? RTLD_NOLOAD : 0, driver_major, found);
        if (!library && *held)
            snprintf(found->error, sizeof found->error,
                     "ROOF_CUPTI names %.200s, but the program already holds %.200s", chosen, held);
        return library;
    }
    if (*held)
        return load(held, RTLD_NOLOAD, driver_major, found);

    struct search search = {0};
    dl_iterate_phdr(look_beside_package, &search);
    look_in_python(&search);
    dl_iterate_phdr(look_beside_runtime, &search);
    look_beside_wheel(&search);
    look_on_machine(&search);
    if (built_with && *built_with) {
        /* The build knows the file by its unversioned link, which hides the major. */
        char *folder = climb(strdup(built_with), 1);
        size_t before = search.count;
        look_in(&search, folder, LIBRARY);
        free(folder);
        if (search.count == before && roof_file_exists("", built_with))
            add(&search, built_with);
    }
    return load_best(&search, driver_major, found);
}

int roof_cupti_release(int cupti_version)
{
    /* Up to CUDA 12 the versions simply count, from 19 for 12.0. */
    static const int releases[] = {11020, 11050, 11060, 11080, 12000, 12020, 12030,
                                   12040, 12050, 12060, 12070, 12080, 12090, 12090};
    enum {
        FIRST = 15,
        COUNT = sizeof releases / sizeof *releases
    };
    if (cupti_version >= VERSIONS_PER_MAJOR)
        return cupti_version / VERSIONS_PER_MAJOR * 1000 + cupti_version / 100 % 100 * 10;
    return cupti_version >= FIRST && cupti_version < FIRST + COUNT ? releases[cupti_version - FIRST]
                                                                   : 0;
}
