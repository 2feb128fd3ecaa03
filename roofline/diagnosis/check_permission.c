/*
 * The driver lets a process count if the restriction is off, or if it has CAP_SYS_ADMIN or, from
 * release 565, CAP_PERFMON in the initial user namespace.
 */
#include <string.h>

#include "roofline/diagnosis/checks.h"
#include "roofline/diagnosis/host_fix.h"
#include "roofline/model/status.h"

#define DENIED ROOF_EXIT_DENIED

static const char *restriction(const struct roof_machine *machine)
{
    if (machine->restricted == 1)
        return "the driver keeps counters for administrators (RmProfilingAdminOnly: 1)";
    return "the driver refused counters for lack of permission (ERR_NVGPUCTRPERM)";
}

static void say_provider(struct roof_diagnosis *diagnosis)
{
    roof_fix_say(diagnosis,
                 "On a rented pod only the provider can do this: ask them, or rent a whole "
                 "virtual machine.");
}

static void grant_capability(struct roof_diagnosis *diagnosis)
{
    const struct roof_machine *machine = diagnosis->machine;
    bool perfmon = *machine->driver && roof_machine_capabilities_needed(machine) & ROOF_CAP_PERFMON;
    const char *name = perfmon ? "PERFMON" : "SYS_ADMIN";
    const char *cost = perfmon ? "it lets the container watch the host's performance; "
                                 "--cap-add=SYS_ADMIN works too, and grants far more"
                               : "that is close to root on the host";
    if (machine->traits & ROOF_IN_APPTAINER) {
        roof_fix_say(diagnosis, "Start the container as the host's root:");
        roof_fix_run(diagnosis, "sudo apptainer exec --nv --keep-privs IMAGE roof run -- PROGRAM");
    } else if (machine->traits & ROOF_IN_KUBERNETES) {
        roof_fix_say(diagnosis, "Add to the container in the pod's spec (%s):",
                     perfmon ? "SYS_ADMIN works too, and grants far more" : cost);
        roof_fix_say(diagnosis, "  securityContext: {runAsUser: 0, capabilities: {add: [\"%s\"]}}",
                     name);
    } else {
        roof_fix_say(diagnosis, "Start the container with the capability (%s):", cost);
        roof_fix_run(diagnosis, "%s --user 0 --cap-add=%s IMAGE",
                     machine->traits & ROOF_IN_PODMAN
                         ? "sudo podman run --device nvidia.com/gpu=all"
                         : "docker run --gpus all",
                     name);
    }
}

static void add_container_capability(struct roof_diagnosis *diagnosis)
{
    const struct roof_machine *machine = diagnosis->machine;
    bool written_inside = machine->option.state == ROOF_MODULE_OPTION_LIFTS &&
                          strcmp(machine->option.file, ROOF_KERNEL_COMMAND_LINE) != 0;
    roof_cause_add(diagnosis, "container-capability", DENIED,
                   "%s, and this container was given neither CAP_SYS_ADMIN nor CAP_PERFMON, so not "
                   "even its root can count%s",
                   restriction(machine),
                   written_inside ? "; the option written inside it never reaches the host" : "");
    grant_capability(diagnosis);
    roof_fix_host(diagnosis);
    say_provider(diagnosis);
}

static void add_container_user(struct roof_diagnosis *diagnosis)
{
    const struct roof_machine *machine = diagnosis->machine;
    roof_cause_add(
        diagnosis, "container-user", DENIED,
        "%s; the container was given the capability, but this process (uid %ld) does not "
        "hold it: only the container's root does",
        restriction(machine), machine->uid);
    roof_fix_one_run(diagnosis);
    roof_fix_say(diagnosis, "Or work as the container's root:");
    if (machine->traits & ROOF_IN_KUBERNETES)
        roof_fix_say(diagnosis, "  securityContext: {runAsUser: 0}");
    else
        roof_fix_run(diagnosis, "%s exec -it --user 0 CONTAINER bash",
                     machine->traits & ROOF_IN_PODMAN ? "sudo podman" : "docker");
    roof_fix_host(diagnosis);
}

static void add_user_namespace(struct roof_diagnosis *diagnosis)
{
    roof_cause_add(diagnosis, "user-namespace", DENIED,
                   "%s, and this process is in a user namespace (/proc/self/uid_map), as in a "
                   "rootless container: no capability held here counts",
                   restriction(diagnosis->machine));
    roof_fix_host(diagnosis);
    say_provider(diagnosis);
}

static void add_perfmon_old_driver(struct roof_diagnosis *diagnosis)
{
    const struct roof_machine *machine = diagnosis->machine;
    roof_cause_add(
        diagnosis, "perfmon-old-driver", DENIED,
        "%s; CAP_PERFMON is granted, but drivers accept it only from release %d, and this "
        "one is %s and needs CAP_SYS_ADMIN",
        restriction(machine), ROOF_FIRST_PERFMON_DRIVER, machine->driver);
    if (machine->traits & ROOF_IN_CONTAINER)
        grant_capability(diagnosis);
    else
        roof_fix_one_run(diagnosis);
    roof_fix_say(diagnosis, "Or upgrade the driver to %d or later, which spares you SYS_ADMIN.",
                 ROOF_FIRST_PERFMON_DRIVER);
    roof_fix_host(diagnosis);
}

static void add_capability_node(struct roof_diagnosis *diagnosis)
{
    const struct roof_machine *machine = diagnosis->machine;
    roof_cause_add(diagnosis, "capability-node", DENIED,
                   "%s, and this process can't read %s, the node that " ROOF_PROFILER_CAPABILITY
                   " names",
                   restriction(machine), machine->capability_node);
    roof_fix_one_run(diagnosis);
    roof_fix_say(diagnosis, "Reported to work for one user, until the driver is next loaded:");
    roof_fix_run(diagnosis, "sudo nvidia-modprobe -f " ROOF_PROFILER_CAPABILITY);
    roof_fix_run(diagnosis, "echo 'DeviceFileModify: 0' | sudo tee " ROOF_PROFILER_CAPABILITY);
    if (machine->uid >= 0)
        roof_fix_run(diagnosis, "sudo setfacl -m u:%ld:r %s", machine->uid,
                     machine->capability_node);
    else
        roof_fix_run(diagnosis, "sudo setfacl -m u:\"$USER\":r %s", machine->capability_node);
    roof_fix_host(diagnosis);
}

/* Someone has already tried the host fix. True if so. */
static bool add_attempt(struct roof_diagnosis *diagnosis)
{
    const struct roof_machine *machine = diagnosis->machine;
    const struct roof_module_option *option = &machine->option;
    if (machine->restricted != 1 || option->state == ROOF_MODULE_OPTION_ABSENT ||
        option->state == ROOF_MODULE_OPTION_RESTRICTS)
        return false;
    const char *id = "option-ineffective", *problem = option->problem;
    if (option->state == ROOF_MODULE_OPTION_SET_BACK) {
        problem = "it comes after the line that lifts the restriction, and sets it back";
    } else if (option->state == ROOF_MODULE_OPTION_LIFTS) {
        id = "option-not-live";
        if (roof_machine_has_operator(machine))
            problem =
                "the GPU Operator loads the driver from a container, without the host's options";
        else if (strcmp(option->file, ROOF_KERNEL_COMMAND_LINE) == 0)
            problem = "the module was loaded without it";
        else
            problem = "the module was loaded before that was written, or from an initramfs that "
                      "holds the old options";
    }
    roof_cause_add(diagnosis, id, DENIED,
                   "%s line %d says `%s`, yet the driver says RmProfilingAdminOnly: 1: %s",
                   option->file, option->line, option->text, problem);
    roof_fix_one_run(diagnosis);
    roof_fix_host(diagnosis);
    return true;
}

static void add_admin_only(struct roof_diagnosis *diagnosis)
{
    const struct roof_machine *machine = diagnosis->machine;
    const char *process = "and this process has neither CAP_SYS_ADMIN nor CAP_PERFMON";
    if (machine->restricted == 0)
        process =
            "although it says RmProfilingAdminOnly: 0; a hypervisor or sandbox may be refusing";
    else if (roof_machine_privileged(machine))
        process = "although this process looks privileged; a sandbox or security module may be "
                  "hiding that from it";
    roof_cause_add(diagnosis, "admin-only", DENIED, "%s, %s", restriction(machine), process);
    roof_fix_one_run(diagnosis);
    roof_fix_host(diagnosis);
}

static void add_restricted(struct roof_diagnosis *diagnosis)
{
    const struct roof_machine *machine = diagnosis->machine;
    bool inside = machine->traits & ROOF_IN_CONTAINER;
    uint64_t needed = roof_machine_capabilities_needed(machine);
    uint64_t granted = machine->effective | (inside ? machine->bounding : 0);
    if (machine->user_namespace)
        add_user_namespace(diagnosis);
    else if ((granted & ROOF_CAP_PERFMON) && !(granted & needed))
        add_perfmon_old_driver(diagnosis);
    else if (inside && (granted & needed))
        add_container_user(diagnosis);
    else if (inside)
        add_container_capability(diagnosis);
    else if (add_attempt(diagnosis))
        return;
    else if (*machine->capability_node)
        add_capability_node(diagnosis);
    else
        add_admin_only(diagnosis);
}

static void add_wsl(struct roof_diagnosis *diagnosis)
{
    roof_cause_add(diagnosis, "wsl", DENIED,
                   "this is WSL2, where Windows decides who may use counters, and by default "
                   "refuses; no setting inside Linux changes that");
    roof_fix_say(diagnosis,
                 "In Windows, open the NVIDIA Control Panel as administrator and turn on "
                 "Desktop > Enable Developer Settings.");
    roof_fix_say(diagnosis,
                 "Under Developer > Manage GPU Performance Counters, allow access to all "
                 "users (NVIDIA closed it because of side channels). Then:");
    roof_fix_run(diagnosis, "wsl.exe --shutdown");
}

static void add_gvisor(struct roof_diagnosis *diagnosis, bool refused)
{
    roof_cause_add(
        diagnosis, "gvisor", refused ? DENIED : ROOF_EXIT_UNAVAILABLE,
        "the kernel is gVisor's, which by default keeps profiling calls from the driver");
    roof_fix_say(diagnosis,
                 "On the host, add this to the flags of runsc (it exposes GPU registers to "
                 "the sandbox; \"all\" does not include it):");
    roof_fix_say(diagnosis, "  --nvproxy-allowed-driver-capabilities=compute,utility,profiling");
    roof_fix_say(diagnosis, "Then start the container with "
                            "NVIDIA_DRIVER_CAPABILITIES=compute,utility,profiling.");
    if (refused)
        roof_fix_host(diagnosis);
    say_provider(diagnosis);
}

void roof_check_permission(struct roof_diagnosis *diagnosis, bool refused)
{
    const struct roof_machine *machine = diagnosis->machine;
    bool privileged = roof_machine_privileged(machine);
    if (machine->traits & ROOF_ON_WSL) {
        add_wsl(diagnosis);
    } else if (machine->traits & ROOF_IN_GVISOR) {
        add_gvisor(diagnosis, refused);
    } else if (machine->traits & ROOF_ON_JETSON) {
        if (privileged && !refused)
            return;
        roof_cause_add(diagnosis, "jetson", DENIED,
                       "this is a Jetson (/etc/nv_tegra_release), where counters need root");
        roof_fix_one_run(diagnosis);
    } else if (!privileged && (machine->restricted == 1 || (refused && machine->restricted < 0))) {
        add_restricted(diagnosis);
    } else if (refused) {
        add_admin_only(diagnosis);
    }
}
