/* What a machine's files say about its GPU, its driver and the process that reads them. */
#ifndef ROOF_DIAGNOSIS_MACHINE_H
#define ROOF_DIAGNOSIS_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#include "roofline/diagnosis/markers.h"
#include "roofline/diagnosis/module_option.h"

#define ROOF_CAP_SYS_ADMIN (UINT64_C(1) << 21)
#define ROOF_CAP_PERFMON (UINT64_C(1) << 38)
#define ROOF_FIRST_PERFMON_DRIVER 565
#define ROOF_PROFILER_CAPABILITY "/proc/driver/nvidia/capabilities/profiler-device"
#define ROOF_DEVICE_NODES "/dev/nvidia{[0-9]*,ctl,-uvm}" /* a glob pattern */
#define ROOF_MAX_HOLDERS 6

enum roof_family {
    ROOF_FAMILY_OTHER,
    ROOF_FAMILY_UBUNTU,
    ROOF_FAMILY_DEBIAN,
    ROOF_FAMILY_RED_HAT,
    ROOF_FAMILY_SUSE,
    ROOF_FAMILY_ARCH,
    ROOF_FAMILY_NIXOS,
};

/* The generations of GPU that need advice of their own, from the oldest. */
enum roof_generation {
    ROOF_GENERATION_UNKNOWN,
    ROOF_GENERATION_KEPLER, /* or older: no driver for CUDA 12 */
    ROOF_GENERATION_PASCAL, /* or Maxwell: no counters */
    ROOF_GENERATION_VOLTA,  /* no open kernel modules, no driver after 580 and no CUPTI 13 */
    ROOF_GENERATION_TURING, /* or newer */
};

/* A text that is not known is "", and a number -1. */
struct roof_machine {
    bool live; /* this machine, not a snapshot */
    unsigned traits;
    enum roof_family family;
    char os[128], kernel[128];

    int pci_gpus, gpu_nodes;
    enum roof_generation generation; /* of the oldest GPU with counters, else of the newest */
    bool has_dev, has_control_node, has_uvm_node;
    char closed_node[64]; /* a node that CUDA needs and this process may not open */
    bool has_driver;
    char driver[32], libcuda[32]; /* versions, as 580.65.06 */

    int restricted; /* RmProfilingAdminOnly */
    struct roof_module_option option;
    char capability_node[64];
    bool capability_node_open;

    long uid;
    uint64_t effective, bounding;
    bool user_namespace;

    /* Processes that may be using the counters. */
    struct roof_holder {
        long pid;
        const char *name;
    } holders[ROOF_MAX_HOLDERS];
    int holder_count;
    bool has_mps;
};

/* `root` is as in files.h. */
void roof_machine_read(const char *root, struct roof_machine *machine);

/* The capabilities that open the counters under this machine's driver. */
uint64_t roof_machine_capabilities_needed(const struct roof_machine *machine);

/* Whether a capability or the profiler's device node lets this process past the restriction. */
bool roof_machine_privileged(const struct roof_machine *machine);

/* Whether its GPUs are known to be older than Turing. */
bool roof_machine_is_legacy(const struct roof_machine *machine);

/* Whether the GPU Operator loads the driver. */
bool roof_machine_has_operator(const struct roof_machine *machine);

/* The kind of container or subsystem, or NULL on a plain host. */
const char *roof_machine_environment(const struct roof_machine *machine);

/* Whether this name from /proc/PID/comm says anything about the counters. */
bool roof_process_matters(const char *name);

#endif
