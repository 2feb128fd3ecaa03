#include "roofline/probe/snapshot.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/diagnosis/causes.h"
#include "roofline/diagnosis/files.h"
#include "roofline/support/folder.h"

struct snapshot {
    const char *root;
    char folder[PATH_MAX];
    int error;
};

/* Appends to a file of the snapshot, and makes the folders above it. One that ends in / is a
 * folder. */
ROOF_PRINTF(3)
static void append(struct snapshot *snapshot, const char *path, const char *format, ...)
{
    char *whole;
    if (asprintf(&whole, "%s%s", snapshot->folder, path) < 0) {
        snapshot->error = ENOMEM;
        return;
    }
    roof_folder_make_parents(whole);
    FILE *file = *basename(whole) ? fopen(whole, "ae") : NULL;
    if (file) {
        va_list arguments;
        va_start(arguments, format);
        bool failed = vfprintf(file, format, arguments) < 0;
        va_end(arguments);
        /* For a device node, the mode is what says that the user may read it. */
        failed |= fchmod(fileno(file), 0644) != 0;
        if (fclose(file) != 0 || failed)
            snapshot->error = errno;
    } else if (*basename(whole)) {
        snapshot->error = errno;
    }
    free(whole);
}

static void touch(struct snapshot *snapshot, const char *path)
{
    append(snapshot, path, "%s", "");
}

static void for_each(struct snapshot *snapshot, const char *pattern,
                     void (*save)(struct snapshot *, const char *path))
{
    glob_t found = roof_file_glob(snapshot->root, pattern);
    for (size_t i = found.gl_pathc; i-- > 0;)
        save(snapshot, found.gl_pathv[i] + strlen(snapshot->root));
    globfree(&found);
}

static void save_known_lines(struct snapshot *snapshot, const char *path)
{
    static const char *const keys[] = {
        "ID=",
        "ID_LIKE=",
        "PRETTY_NAME=",
        "processor",
        "model name",
        "CPU part",
        "MemTotal",
        "Uid",
        "CapEff",
        "CapBnd",
        "Model",
        "RmProfilingAdminOnly",
        "DeviceFileMinor",
    };
    char *text = roof_file_text(snapshot->root, path);
    for (char *rest = text; rest;) {
        const char *line = strsep(&rest, "\n");
        for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
            if (strncmp(line, keys[i], strlen(keys[i])) == 0)
                append(snapshot, path, "%s\n", line);
        }
    }
    free(text);
}

static void save_first_line(struct snapshot *snapshot, const char *path)
{
    char line[128];
    if (roof_file_value(snapshot->root, path, "", line, sizeof line))
        append(snapshot, path, "%s\n", line);
}

static void save_process(struct snapshot *snapshot, const char *path)
{
    char name[16];
    roof_file_value(snapshot->root, path, "", name, sizeof name);
    if (roof_process_matters(name))
        append(snapshot, path, "%s\n", name);
}

static void save_kernel_options(struct snapshot *snapshot, const char *path)
{
    char *text = roof_file_text(snapshot->root, path);
    for (char *rest = text; rest;) {
        const char *word = strsep(&rest, " \n");
        if (roof_module_option_mentioned(word))
            append(snapshot, path, "%s ", word);
    }
    free(text);
}

/* The files come in reverse order of precedence, so one that this hides is already saved. */
static bool hides_saved_file(const struct snapshot *snapshot, const char *path)
{
    bool hides = false;
    glob_t saved = roof_file_glob(snapshot->folder, ROOF_MODPROBE_FILES);
    for (size_t i = 0; i < saved.gl_pathc; i++)
        hides |= strcmp(basename(saved.gl_pathv[i]), basename(path)) == 0;
    globfree(&saved);
    return hides;
}

/* Lines keep their numbers, which the evidence quotes. */
static void save_module_options(struct snapshot *snapshot, const char *path)
{
    if (hides_saved_file(snapshot, path))
        touch(snapshot, path);
    char *text = roof_file_text(snapshot->root, path);
    int read = 0, written = 0;
    for (char *rest = text; rest && *rest;) {
        int before = read;
        char *line = roof_modprobe_next_line(&rest, &read), command[16], module[16];
        int words = sscanf(line, "%15s %15s", command, module);
        bool renames = words == 2 && strcmp(module, "nvidia") == 0 &&
                       (strcmp(command, "alias") == 0 || strcmp(command, "install") == 0);
        if (words < 1 || *command == '#' || !(renames || roof_module_option_mentioned(line)))
            continue;
        for (; written < before; written++)
            append(snapshot, path, "\n");
        append(snapshot, path, "%s\n", line);
        written++;
    }
    free(text);
}

/* Of the environment, the mounts and the control groups, only the telling words are saved. */
static void save_markers(struct snapshot *snapshot)
{
    for (size_t i = 0; i < roof_marker_count; i++) {
        const struct roof_marker *marker = &roof_markers[i];
        if (!roof_marker_found(snapshot->root, marker) ||
            roof_marker_found(snapshot->folder, marker))
            continue;
        if (marker->word)
            append(snapshot, marker->path, "%s\n", marker->word + (*marker->word == '^'));
        else
            touch(snapshot, marker->path);
    }
}

static void save_driver(struct snapshot *snapshot, const struct roof_machine *machine)
{
    char path[64];
    if (machine->has_dev)
        touch(snapshot, "/dev/");
    for_each(snapshot, ROOF_DEVICE_NODES, touch);
    if (machine->capability_node_open)
        touch(snapshot, machine->capability_node);
    if (machine->has_driver) /* The real file also names who built the module, and where. */
        append(snapshot, "/proc/driver/nvidia/version", "NVRM version: %s\n", machine->driver);
    snprintf(path, sizeof path, "/usr/lib/libcuda.so.%s", machine->libcuda);
    if (*machine->libcuda)
        touch(snapshot, path);
}

int roof_snapshot_save(const char *root, const struct roof_machine *machine, const char *folder)
{
    struct snapshot snapshot = {.root = root};
    if (mkdir(folder, 0777) != 0)
        return errno;
    if (realpath(folder, snapshot.folder)) {
        for_each(&snapshot,
                 "/{{etc,usr/lib}/os-release,proc/{cpuinfo,meminfo,self/status},"
                 "proc/driver/nvidia/{params,gpus/*/information,capabilities/profiler-device}}",
                 save_known_lines);
        for_each(&snapshot,
                 "/{proc/sys/kernel/osrelease,proc/self/uid_map,sys/bus/pci/devices/*/"
                 "{vendor,device,class}}",
                 save_first_line);
        for_each(&snapshot, "/proc/[0-9]*/comm", save_process);
        for_each(&snapshot, ROOF_KERNEL_COMMAND_LINE, save_kernel_options);
        for_each(&snapshot, ROOF_MODPROBE_FILES, save_module_options);
        save_driver(&snapshot, machine);
        save_markers(&snapshot);
    } else {
        snapshot.error = errno;
    }
    if (snapshot.error)
        roof_folder_remove(folder);
    return snapshot.error;
}
