#include "roofline/diagnosis/diagnose.h"

#include "roofline/diagnosis/checks.h"
#include "roofline/diagnosis/cupti_search.h"
#include "roofline/model/status.h"

#define UNAVAILABLE ROOF_EXIT_UNAVAILABLE

enum cupti_result {
    CUPTI_BUSY = 26,
    CUPTI_VIRTUALIZED = 33,
    CUPTI_NO_PRIVILEGES = 35,
    CUPTI_OTHER_SUBSCRIBER = 39,
    CUPTI_VIRTUALIZED_NO_PRIVILEGES = 40,
    CUPTI_CONFIDENTIAL = 41,
    CUPTI_CMP = 42,
    CUPTI_MIG = 43,
    CUPTI_SLI = 44,
    CUPTI_WSL = 45,
    CUPTI_INVALID_CHIP = 46,
    CUPTI_UNKNOWN = 999,
};

static void check_other_users(struct roof_diagnosis *diagnosis)
{
    roof_check_busy(diagnosis, false);
    if (diagnosis->machine->has_mps)
        roof_add_unsupported(diagnosis, "mps", UNAVAILABLE);
}

void roof_diagnose_files(struct roof_diagnosis *diagnosis)
{
    roof_check_driver(diagnosis, NULL);
    if (roof_check_chip(diagnosis, NULL))
        return;
    roof_check_permission(diagnosis, false);
    check_other_users(diagnosis);
}

/* True if CUPTI's result names its cause. */
static bool add_named(struct roof_diagnosis *diagnosis, const struct roof_refusal *refusal)
{
    static const char *const setups[] = {
        [CUPTI_VIRTUALIZED] = "vgpu",
        [CUPTI_CONFIDENTIAL] = "confidential-compute",
        [CUPTI_CMP] = "cmp",
        [CUPTI_MIG] = "mig",
        [CUPTI_SLI] = "sli",
        [CUPTI_WSL] = "wsl",
        [CUPTI_INVALID_CHIP] = "chip-unsupported",
    };
    unsigned result = (unsigned)refusal->cupti_result;
    switch (result) {
    case CUPTI_NO_PRIVILEGES:
        roof_check_permission(diagnosis, true);
        return true;
    case CUPTI_VIRTUALIZED_NO_PRIVILEGES:
        return roof_add_unsupported(diagnosis, "vgpu", ROOF_EXIT_DENIED);
    case CUPTI_BUSY:
        roof_check_busy(diagnosis, true);
        return true;
    case CUPTI_OTHER_SUBSCRIBER:
        roof_add_other_subscriber(
            diagnosis, refusal->kind == ROOF_REFUSAL_UNSUPPORTED ? NULL : refusal->detail);
        return true;
    default:
        return result < sizeof setups / sizeof *setups &&
               roof_add_unsupported(diagnosis, setups[result], UNAVAILABLE);
    }
}

static void add_unexplained(struct roof_diagnosis *diagnosis, const struct roof_refusal *refusal)
{
    const char *detail = refusal->detail ? refusal->detail : "", *colon = *detail ? ": " : "";
    if (refusal->kind == ROOF_REFUSAL_SILENT)
        roof_cause_add(diagnosis, "counters-silent", UNAVAILABLE,
                       "CUPTI reported no error, and counted nothing%s%s", colon, detail);
    else if (refusal->cupti_result)
        roof_cause_add(diagnosis, "counters-failed", UNAVAILABLE, "%s returned error %d%s%s",
                       refusal->call ? refusal->call : "CUPTI", refusal->cupti_result, colon,
                       detail);
    else
        roof_cause_add(diagnosis, "counters-failed", UNAVAILABLE, "%s gave no counters%s%s",
                       refusal->call ? refusal->call : "CUPTI", colon, detail);
    int driver = refusal->driver_version;
    roof_fix_say(diagnosis, "Try %s, named in ROOF_CUPTI, on a GPU that nothing else is profiling.",
                 roof_cupti_wanted(diagnosis->machine, driver) == driver
                     ? "the CUPTI of the driver's own CUDA release"
                     : "the last CUPTI 12");
}

/* For a failure that names no cause, the machine's evidence has to. */
static void add_suspects(struct roof_diagnosis *diagnosis, const struct roof_refusal *refusal)
{
    int cupti = roof_cupti_release(refusal->cupti_version), driver = refusal->driver_version;
    if (driver && cupti / 1000 > driver / 1000)
        roof_add_cupti_too_new(diagnosis, refusal);
    if (refusal->cupti_result == CUPTI_UNKNOWN || diagnosis->machine->traits & ROOF_IN_GVISOR)
        roof_check_permission(diagnosis, false);
    check_other_users(diagnosis);
    if (cupti && cupti / 1000 < driver / 1000 &&
        cupti < roof_cupti_wanted(diagnosis->machine, driver) &&
        refusal->cupti_result == CUPTI_UNKNOWN)
        roof_add_cupti_too_old(diagnosis, refusal);
    /* A newer minor release often works, so it is the weakest suspect. */
    if (driver && cupti > driver)
        roof_add_cupti_too_new(diagnosis, refusal);
}

static void add_probe_failure(struct roof_diagnosis *diagnosis, const char *id, const char *detail)
{
    roof_cause_add(diagnosis, id, UNAVAILABLE, "%s", detail ? detail : "the probe did not finish");
    roof_fix_say(diagnosis, "See whether the GPU answers, and what the driver logged:");
    roof_fix_run(diagnosis, "nvidia-smi; sudo dmesg | grep -E 'NVRM|Xid'");
    roof_fix_say(diagnosis,
                 "After an Xid error, restart the machine or ask the provider for another. "
                 "If all looks well, try another CUPTI in ROOF_CUPTI, or a longer "
                 "--timeout.");
}

static void add_counting_failure(struct roof_diagnosis *diagnosis,
                                 const struct roof_refusal *refusal)
{
    /* Gathered apart: for a second GPU, a cause that is already listed still explains it. */
    struct roof_diagnosis suspects = {.machine = diagnosis->machine};
    add_suspects(&suspects, refusal);
    if (suspects.count)
        add_suspects(diagnosis, refusal);
    else
        add_unexplained(diagnosis, refusal);
    roof_diagnosis_free(&suspects);
}

void roof_diagnose_refusal(struct roof_diagnosis *diagnosis, const struct roof_refusal *refusal)
{
    /* Whatever CUPTI said, nothing else helps a GPU that is too old for it. */
    bool before_cupti =
        refusal->kind == ROOF_REFUSAL_NO_DRIVER || refusal->kind == ROOF_REFUSAL_NO_LIBCUDA;
    if (!before_cupti && roof_check_chip(diagnosis, refusal))
        return;
    switch (refusal->kind) {
    case ROOF_REFUSAL_NO_DRIVER:
    case ROOF_REFUSAL_NO_LIBCUDA:
        roof_check_driver(diagnosis, refusal);
        break;
    case ROOF_REFUSAL_NO_CUPTI:
        roof_add_cupti_missing(diagnosis, refusal);
        break;
    case ROOF_REFUSAL_NO_COLLECTOR:
        roof_cause_add(diagnosis, "no-collector", UNAVAILABLE, "%s", refusal->detail);
        roof_fix_say(diagnosis, "libroof.so is built where CMake finds the CUDA, CUPTI and NVTX "
                                "headers. In roof's source folder:");
        roof_fix_run(diagnosis, "cmake -S . -B build -DROOF_TOOLKIT=/usr/local/cuda && "
                                "cmake --build build");
        break;
    case ROOF_REFUSAL_PROBE_CRASHED:
    case ROOF_REFUSAL_PROBE_HUNG:
    case ROOF_REFUSAL_PROBE_FAILED:
        add_probe_failure(diagnosis,
                          refusal->kind == ROOF_REFUSAL_PROBE_CRASHED ? "probe-crashed"
                          : refusal->kind == ROOF_REFUSAL_PROBE_HUNG  ? "probe-hung"
                                                                      : "probe-failed",
                          refusal->detail);
        add_suspects(diagnosis, refusal);
        break;
    case ROOF_REFUSAL_UNSUPPORTED:
        if (!add_named(diagnosis, refusal) &&
            !roof_add_unsupported(diagnosis, refusal->detail, UNAVAILABLE))
            add_counting_failure(diagnosis, refusal);
        break;
    case ROOF_REFUSAL_CALL_FAILED:
    case ROOF_REFUSAL_SILENT:
        if (!add_named(diagnosis, refusal))
            add_counting_failure(diagnosis, refusal);
        break;
    }
}

bool roof_only_counters_lack(const struct roof_diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->count; i++) {
        const struct roof_cause *cause = &diagnosis->causes[i];
        if (cause->status != ROOF_EXIT_DENIED &&
            !roof_cause_among(cause, " counters-busy counters-silent mig mps sli gvisor "))
            return false;
    }
    return diagnosis->count > 0;
}
