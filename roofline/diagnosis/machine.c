#include "roofline/diagnosis/machine.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "roofline/diagnosis/files.h"

#define DIGITS "0123456789"
#define MPS_PROCESS "nvidia-cuda-mps" /* the kernel keeps 15 characters */
#define OPERATOR_PROCESS "nvidia-driver"

static long number_in(const char *root, const char *path, const char *key, int base)
{
    char value[64], *end;
    roof_file_value(root, path, key, value, sizeof value);
    long number = strtol(value, &end, base);
    return end == value || number < 0 ? -1 : number;
}

static enum roof_family family_of(const char *ids)
{
    static const struct {
        const char *word;
        enum roof_family family;
    } families[] = {
        {"ubuntu", ROOF_FAMILY_UBUNTU},  {"debian", ROOF_FAMILY_DEBIAN},
        {"rhel", ROOF_FAMILY_RED_HAT},   {"fedora", ROOF_FAMILY_RED_HAT},
        {"centos", ROOF_FAMILY_RED_HAT}, {"amzn", ROOF_FAMILY_RED_HAT},
        {"rocky", ROOF_FAMILY_RED_HAT},  {"almalinux", ROOF_FAMILY_RED_HAT},
        {"suse", ROOF_FAMILY_SUSE},      {"sles", ROOF_FAMILY_SUSE},
        {"arch", ROOF_FAMILY_ARCH},      {"nixos", ROOF_FAMILY_NIXOS},
    };
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        if (strstr(ids, families[i].word))
            return families[i].family;
    }
    return ROOF_FAMILY_OTHER;
}

static void read_system(const char *root, struct roof_machine *machine)
{
    const char *release =
        roof_file_exists(root, "/etc/os-release") ? "/etc/os-release" : "/usr/lib/os-release";
    char id[64], like[128];
    roof_file_value(root, release, "ID=", id, sizeof id);
    roof_file_value(root, release, "ID_LIKE=", like, sizeof like);
    machine->family = family_of(id) ? family_of(id) : family_of(like);
    if (!roof_file_value(root, release, "PRETTY_NAME=", machine->os, sizeof machine->os))
        roof_line_copy(machine->os, sizeof machine->os, id);
    roof_file_value(root, "/proc/sys/kernel/osrelease", "", machine->kernel,
                    sizeof machine->kernel);
    for (size_t i = 0; i < roof_marker_count; i++) {
        if (roof_marker_found(root, &roof_markers[i]))
            machine->traits |= roof_markers[i].trait;
    }
}

/* NVIDIA's PCI device ids rise from one generation to the next. */
static enum roof_generation generation_of(long device)
{
    return device < 0        ? ROOF_GENERATION_UNKNOWN
           : device < 0x1340 ? ROOF_GENERATION_KEPLER
           : device < 0x1d80 ? ROOF_GENERATION_PASCAL
           : device < 0x1e00 ? ROOF_GENERATION_VOLTA
                             : ROOF_GENERATION_TURING;
}

/* An old card that only drives a display must not decide the advice. */
static void note_generation(struct roof_machine *machine, enum roof_generation generation)
{
    if (machine->generation != ROOF_GENERATION_VOLTA &&
        (generation == ROOF_GENERATION_VOLTA || generation > machine->generation))
        machine->generation = generation;
}

/* For a snapshot without device ids. */
static void read_models(const char *root, struct roof_machine *machine)
{
    glob_t files = roof_file_glob(root, "/proc/driver/nvidia/gpus/*/information");
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char model[128];
        roof_file_value(root, files.gl_pathv[i] + strlen(root), "Model", model, sizeof model);
        if (strstr(model, "V100") || strstr(model, "TITAN V"))
            note_generation(machine, ROOF_GENERATION_VOLTA);
    }
    globfree(&files);
}

static long pci_number(const char *root, const char *device, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", device, name);
    return number_in(root, path, "", 16);
}

static void read_pci(const char *root, struct roof_machine *machine)
{
    enum {
        NVIDIA = 0x10de,
        DISPLAY_CLASS = 3
    };
    glob_t devices = roof_file_glob(root, "/sys/bus/pci/devices/*");
    for (size_t i = 0; i < devices.gl_pathc; i++) {
        const char *device = devices.gl_pathv[i] + strlen(root);
        if (pci_number(root, device, "vendor") != NVIDIA ||
            pci_number(root, device, "class") / 0x10000 != DISPLAY_CLASS)
            continue;
        machine->pci_gpus++;
        note_generation(machine, generation_of(pci_number(root, device, "device")));
    }
    globfree(&devices);
}

static void read_nodes(const char *root, struct roof_machine *machine)
{
    machine->has_dev = roof_file_exists(root, "/dev");
    machine->has_control_node = roof_file_exists(root, "/dev/nvidiactl");
    machine->has_uvm_node = roof_file_exists(root, "/dev/nvidia-uvm");
    glob_t nodes = roof_file_glob(root, ROOF_DEVICE_NODES);
    for (size_t i = 0; i < nodes.gl_pathc; i++) {
        const char *path = nodes.gl_pathv[i];
        bool is_gpu = strpbrk(basename(path), DIGITS);
        machine->gpu_nodes += is_gpu;
        /* A job is commonly kept from the other jobs' GPUs. */
        if (machine->live && !is_gpu && faccessat(AT_FDCWD, path, R_OK | W_OK, AT_EACCESS) != 0)
            roof_line_copy(machine->closed_node, sizeof machine->closed_node, path);
    }
    globfree(&nodes);
}

/* Copies the first word that looks like 580.65.06. */
static void copy_version(char *version, size_t size, const char *text)
{
    for (; *text; text += strcspn(text, " "), text += strspn(text, " ")) {
        size_t major = strspn(text, DIGITS);
        if (major >= 3 && major <= 4 && text[major] == '.') {
            snprintf(version, size, "%.*s", (int)strspn(text, DIGITS "."), text);
            return;
        }
    }
}

static void read_driver(const char *root, struct roof_machine *machine)
{
    char line[256];
    machine->has_driver = roof_file_exists(root, "/proc/driver/nvidia");
    if (!roof_file_value(root, "/proc/driver/nvidia/version", "NVRM version", line, sizeof line))
        roof_file_value(root, "/sys/module/nvidia/version", "", line, sizeof line);
    copy_version(machine->driver, sizeof machine->driver, line);

    glob_t libraries = roof_file_glob(
        root,
        "/usr/{lib/*-linux-gnu{,/nvidia/current},lib64,lib,local/nvidia/lib64}/libcuda.so.*.*");
    for (size_t i = 0; i < libraries.gl_pathc; i++) {
        const char *version = basename(libraries.gl_pathv[i]) + strlen("libcuda.so.");
        if (!*machine->libcuda || strcmp(version, machine->driver) == 0)
            copy_version(machine->libcuda, sizeof machine->libcuda, version);
    }
    globfree(&libraries);

    long restricted = number_in(root, "/proc/driver/nvidia/params", "RmProfilingAdminOnly", 10);
    machine->restricted = restricted < 0 ? -1 : restricted != 0;
}

static void read_capability_node(const char *root, struct roof_machine *machine)
{
    long minor = number_in(root, ROOF_PROFILER_CAPABILITY, "DeviceFileMinor", 10);
    if (minor < 0)
        return;
    char *node = machine->capability_node;
    snprintf(node, sizeof machine->capability_node, "/dev/nvidia-caps/nvidia-cap%ld", minor);
    struct stat status;
    /* Owners don't survive the copying of a snapshot. */
    machine->capability_node_open =
        machine->live ? faccessat(AT_FDCWD, node, R_OK, AT_EACCESS) == 0
                      : roof_file_stat(root, node, &status) && (status.st_mode & S_IROTH);
}

static void read_credentials(const char *root, struct roof_machine *machine)
{
    static const char status[] = "/proc/self/status";
    machine->uid = number_in(root, status, "Uid", 10);
    char value[64];
    roof_file_value(root, status, "CapEff", value, sizeof value);
    machine->effective = strtoull(value, NULL, 16);
    roof_file_value(root, status, "CapBnd", value, sizeof value);
    machine->bounding = strtoull(value, NULL, 16);

    roof_file_value(root, "/proc/self/uid_map", "", value, sizeof value);
    char *rest = value;
    unsigned long inside = strtoul(rest, &rest, 10);
    unsigned long outside = strtoul(rest, &rest, 10);
    unsigned long count = strtoul(rest, &rest, 10);
    machine->user_namespace = count && (inside || outside || count != UINT32_MAX);
}

static const char *holder_named(const char *name)
{
    static const char *const holders[] = {"nv-hostengine", "dcgm-exporter", "ncu", "nsys",
                                          "nvprof"};
    for (size_t i = 0; i < sizeof holders / sizeof *holders; i++) {
        if (strcmp(name, holders[i]) == 0)
            return holders[i];
    }
    return NULL;
}

bool roof_process_matters(const char *name)
{
    return holder_named(name) || strcmp(name, MPS_PROCESS) == 0 ||
           strcmp(name, OPERATOR_PROCESS) == 0;
}

static void read_processes(const char *root, struct roof_machine *machine)
{
    glob_t files = roof_file_glob(root, "/proc/[0-9]*/comm");
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i] + strlen(root);
        char name[16];
        roof_file_value(root, path, "", name, sizeof name);
        if (holder_named(name) && machine->holder_count < ROOF_MAX_HOLDERS)
            machine->holders[machine->holder_count++] =
                (struct roof_holder){strtol(path + strlen("/proc/"), NULL, 10), holder_named(name)};
        machine->has_mps |= strcmp(name, MPS_PROCESS) == 0;
        if (strcmp(name, OPERATOR_PROCESS) == 0)
            machine->traits |= ROOF_HAS_GPU_OPERATOR;
    }
    globfree(&files);
}

void roof_machine_read(const char *root, struct roof_machine *machine)
{
    *machine = (struct roof_machine){.live = !*root};
    read_system(root, machine);
    read_pci(root, machine);
    read_models(root, machine);
    read_nodes(root, machine);
    read_driver(root, machine);
    read_capability_node(root, machine);
    read_credentials(root, machine);
    read_processes(root, machine);
    roof_module_option_read(root, machine->family == ROOF_FAMILY_DEBIAN, &machine->option);
}

uint64_t roof_machine_capabilities_needed(const struct roof_machine *machine)
{
    bool old = *machine->driver && strtol(machine->driver, NULL, 10) < ROOF_FIRST_PERFMON_DRIVER;
    return old ? ROOF_CAP_SYS_ADMIN : ROOF_CAP_SYS_ADMIN | ROOF_CAP_PERFMON;
}

bool roof_machine_privileged(const struct roof_machine *machine)
{
    return machine->capability_node_open ||
           (!machine->user_namespace &&
            (machine->effective & roof_machine_capabilities_needed(machine)));
}

bool roof_machine_is_legacy(const struct roof_machine *machine)
{
    return machine->generation != ROOF_GENERATION_UNKNOWN &&
           machine->generation < ROOF_GENERATION_TURING;
}

bool roof_machine_has_operator(const struct roof_machine *machine)
{
    return (machine->traits & ROOF_HAS_GPU_OPERATOR) && !(machine->traits & ROOF_HAS_HOST_DRIVER);
}

const char *roof_machine_environment(const struct roof_machine *machine)
{
    static const struct {
        unsigned trait;
        const char *name;
    } names[] = {
        {ROOF_IN_GVISOR, "gVisor"},         {ROOF_ON_WSL, "WSL2"},
        {ROOF_IN_KUBERNETES, "Kubernetes"}, {ROOF_IN_APPTAINER, "Apptainer"},
        {ROOF_IN_PODMAN, "Podman"},         {ROOF_IN_DOCKER, "Docker"},
        {ROOF_IN_CONTAINER, "container"},
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (machine->traits & names[i].trait)
            return names[i].name;
    }
    return NULL;
}
