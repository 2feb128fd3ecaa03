/* The links after CUDA starts, permission aside: CUPTI, the chip, and other users of the counters.
 */
#include <string.h>

#include "roofline/diagnosis/checks.h"
#include "roofline/diagnosis/cupti_search.h"
#include "roofline/model/status.h"

#define UNAVAILABLE ROOF_EXIT_UNAVAILABLE
#define LAST_CUDA_12 12090

static bool has_holder(const struct roof_machine *machine, const char *name)
{
    for (int i = 0; i < machine->holder_count; i++) {
        if (strcmp(machine->holders[i].name, name) == 0)
            return true;
    }
    return false;
}

void roof_check_busy(struct roof_diagnosis *diagnosis, bool refused)
{
    const struct roof_machine *machine = diagnosis->machine;
    if (!refused && !machine->holder_count)
        return;
    char names[ROOF_MAX_HOLDERS * 48] = "", *end = names;
    for (int i = 0; i < machine->holder_count; i++)
        end += sprintf(end, "%s%s (pid %ld)", i ? ", " : "", machine->holders[i].name,
                       machine->holders[i].pid);
    roof_cause_add(diagnosis, "counters-busy", UNAVAILABLE,
                   "the counters serve one user at a time, and %s busy; %s%s",
                   refused ? "they are" : "they may be",
                   *names ? "running now: "
                          : "the holder is not visible from here, and is often "
                            "DCGM on the host",
                   names);
    bool exporter = has_holder(machine, "dcgm-exporter");
    if (exporter || has_holder(machine, "nv-hostengine") || !*names) {
        roof_fix_say(diagnosis, "Where DCGM runs, pause its profiling, which leaves a gap in its "
                                "metrics:");
        roof_fix_run(diagnosis, "dcgmi profile --pause");
        roof_fix_say(diagnosis, "And after your run:");
        roof_fix_run(diagnosis, "dcgmi profile --resume");
    }
    if (exporter || machine->traits & ROOF_IN_KUBERNETES)
        roof_fix_say(diagnosis,
                     "A dcgm-exporter with its own engine can't be paused: stop it for the "
                     "run, or drop the DCGM_FI_PROF_* fields from its list.");
    roof_fix_say(diagnosis,
                 "If a profiler such as ncu, nsys or another roof holds them, wait for it.");
}

bool roof_add_unsupported(struct roof_diagnosis *diagnosis, const char *id, int status)
{
    static const struct {
        const char *id, *evidence, *advice, *command;
    } setups[] = {
        {"vgpu", "this is a virtual GPU whose hypervisor does not allow profiling",
         "Only the provider or the hypervisor's administrator can help: ask for the CUDA profilers "
         "to "
         "be enabled for this VM, or for a passed-through GPU.",
         NULL},
        {"confidential-compute",
         "the GPU is in confidential-computing mode, which disables counters",
         "Only the host's owner or provider can change the mode, to devtools or off; both give up "
         "the "
         "protection. This shows it:",
         "nvidia-smi conf-compute -f"},
        {"cmp", "this is a mining processor (CMP), on which NVIDIA disables counters",
         "No setting changes that: use another GPU.", NULL},
        {"chip-unsupported", "this CUPTI has no counters for this chip",
         "Counters need compute capability 7.0, or 7.5 with CUPTI 13. For a Volta, name a CUPTI 12 "
         "in "
         "ROOF_CUPTI; for a chip newer than the toolkit, a newer CUPTI.",
         NULL},
        {"mig",
         "the GPU is split by MIG, and counters need a compute instance that fills its GPU "
         "instance",
         "Ask for such an instance (nvidia-smi mig -cgi PROFILE -C makes one). Or, with "
         "the GPU idle, remove every instance by turning MIG off:",
         "sudo nvidia-smi -i GPU -mig 0"},
        {"mps", "the GPU is shared through MPS, whose clients can't be counted",
         "Run outside MPS. This stops the daemon once its clients have ended:",
         "echo quit | nvidia-cuda-mps-control"},
        {"sli", "the GPUs are joined by SLI, which disables counters",
         "Turn SLI off in the display settings.", NULL},
        {"wsl", "this Windows or its driver has no counters for WSL2",
         "Use Windows build 19044 or later and a current driver; in its NVIDIA Control Panel, "
         "allow access "
         "under Developer > Manage GPU Performance Counters.",
         "wsl.exe --update"},
    };
    for (size_t i = 0; id && i < sizeof setups / sizeof *setups; i++) {
        if (strcmp(id, setups[i].id) != 0)
            continue;
        roof_cause_add(diagnosis, setups[i].id, status, "%s", setups[i].evidence);
        roof_fix_say(diagnosis, "%s", setups[i].advice);
        if (setups[i].command)
            roof_fix_run(diagnosis, "%s", setups[i].command);
        return true;
    }
    return false;
}

void roof_add_other_subscriber(struct roof_diagnosis *diagnosis, const char *holder)
{
    roof_cause_add(diagnosis, "other-subscriber", UNAVAILABLE,
                   "CUPTI serves one tool in a process, and %s came first",
                   holder && *holder ? holder : "another");
    roof_fix_say(diagnosis, "Turn the other one off for this run: torch.profiler, Nsight Systems, "
                            "Nsight Compute, cuda-gdb or Compute Sanitizer.");
}

int roof_cupti_wanted(const struct roof_machine *machine, int driver_version)
{
    return roof_machine_is_legacy(machine) && driver_version > LAST_CUDA_12 ? LAST_CUDA_12
                                                                            : driver_version;
}

static void install_cupti(struct roof_diagnosis *diagnosis, int driver_version)
{
    int wanted = roof_cupti_wanted(diagnosis->machine, driver_version);
    int major = wanted ? wanted / 1000 : 12;
    char limit[32] = "";
    if (wanted)
        snprintf(limit, sizeof limit, "<%d.%d", major, wanted % 1000 / 10 + 1);
    roof_fix_say(
        diagnosis,
        "Install a CUPTI that suits the driver and the GPU, which needs no root, and name it:");
    roof_fix_run(diagnosis,
                 "python3 -m pip install --upgrade --target ~/cupti 'nvidia-cuda-cupti%s%s'",
                 major >= 13   ? ""
                 : major == 12 ? "-cu12"
                               : "-cu11",
                 limit);
    roof_fix_run(diagnosis, "export ROOF_CUPTI=\"$(find ~/cupti -name 'libcupti.so.%d*')\"", major);
    enum roof_family family = diagnosis->machine->family;
    bool apt = family == ROOF_FAMILY_UBUNTU || family == ROOF_FAMILY_DEBIAN;
    if (wanted && (apt || family == ROOF_FAMILY_RED_HAT)) {
        roof_fix_say(diagnosis, "Or for every user, from NVIDIA's CUDA repository:");
        roof_fix_run(diagnosis, "sudo %s install cuda-cupti-%d-%d", apt ? "apt-get" : "dnf", major,
                     wanted % 1000 / 10);
    }
}

bool roof_check_chip(struct roof_diagnosis *diagnosis, const struct roof_refusal *refusal)
{
    if (!roof_machine_is_legacy(diagnosis->machine))
        return false;
    if (diagnosis->machine->generation < ROOF_GENERATION_VOLTA) {
        roof_cause_add(diagnosis, "chip-unsupported", UNAVAILABLE,
                       "the GPU is older than Volta, and roof has no counters for it");
        roof_fix_say(diagnosis,
                     "No driver, CUPTI or permission changes that: use a Volta or later GPU.");
        return true;
    }
    int cupti = refusal ? roof_cupti_release(refusal->cupti_version) : 0;
    if (cupti <= LAST_CUDA_12)
        return false;
    roof_cause_add(diagnosis, "chip-unsupported", UNAVAILABLE,
                   "the GPU is a Volta, which CUPTI %d no longer supports", cupti / 1000);
    install_cupti(diagnosis, refusal->driver_version);
    return true;
}

void roof_add_cupti_missing(struct roof_diagnosis *diagnosis, const struct roof_refusal *refusal)
{
    roof_cause_add(diagnosis, "cupti-missing", UNAVAILABLE,
                   "CUPTI, NVIDIA's profiling library, does not load: %s",
                   refusal->detail ? refusal->detail : "libcupti.so");
    install_cupti(diagnosis, refusal->driver_version);
}

void roof_add_cupti_too_new(struct roof_diagnosis *diagnosis, const struct roof_refusal *refusal)
{
    int cupti = roof_cupti_release(refusal->cupti_version), driver = refusal->driver_version;
    roof_cause_add(diagnosis, "cupti-too-new", UNAVAILABLE,
                   "CUPTI is from CUDA %d.%d, and the driver supports only up to CUDA %d.%d",
                   cupti / 1000, cupti % 1000 / 10, driver / 1000, driver % 1000 / 10);
    install_cupti(diagnosis, driver);
    roof_fix_say(diagnosis, "Or upgrade the driver to one for CUDA %d.%d.", cupti / 1000,
                 cupti % 1000 / 10);
}

void roof_add_cupti_too_old(struct roof_diagnosis *diagnosis, const struct roof_refusal *refusal)
{
    int cupti = roof_cupti_release(refusal->cupti_version), driver = refusal->driver_version;
    roof_cause_add(
        diagnosis, "cupti-too-old", UNAVAILABLE,
        "CUPTI is from CUDA %d.%d, too old for the counters of this driver for CUDA %d.%d",
        cupti / 1000, cupti % 1000 / 10, driver / 1000, driver % 1000 / 10);
    roof_fix_say(
        diagnosis,
        "A Python program that brings its own CUPTI takes a later one of the same series:");
    roof_fix_run(diagnosis, "python3 -m pip install --upgrade nvidia-cuda-cupti%s",
                 cupti < 13000 ? "-cu12" : "");
    install_cupti(diagnosis, driver);
}
