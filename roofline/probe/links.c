#include "roofline/probe/links.h"

#include <string.h>
#include <unistd.h>

#include "roofline/diagnosis/diagnose.h"
#include "roofline/probe/record.h"

struct chain {
    const struct roof_diagnosis *diagnosis;
    const struct roof_machine *machine;
    const json_t *record, *gpus;
    json_t *links;
    bool counted; /* on some GPU */
};

/*
 * Adds a link, whose detail the caller sets. It has failed if one of `ids`, each between spaces, is
 * a cause. Otherwise it is "ok" if it was seen to hold.
 */
static json_t *add_link(struct chain *chain, const char *name, bool holds, const char *ids)
{
    const char *state = holds ? "ok" : "unknown";
    for (size_t i = 0; i < chain->diagnosis->count; i++) {
        if (roof_cause_among(&chain->diagnosis->causes[i], ids))
            state = "failed";
    }
    json_t *link = json_pack("{ssssss}", "link", name, "state", state, "detail", "");
    json_array_append_new(chain->links, link);
    return link;
}

#define DETAIL(link, ...) roof_record_text(link, "detail", __VA_ARGS__)

static void check_driver(struct chain *chain)
{
    const struct roof_machine *machine = chain->machine;
    json_t *link =
        add_link(chain, "PCI device", machine->pci_gpus, machine->pci_gpus ? "" : " no-gpu ");
    DETAIL(link, "NVIDIA display devices on the bus: %d", machine->pci_gpus);

    const char *driver = roof_record_get(chain->record, "driver");
    link = add_link(chain, "driver", driver || machine->has_driver, " no-driver ");
    DETAIL(link, "%s", driver ? driver : machine->has_driver ? "loaded" : "no /proc/driver/nvidia");

    link = add_link(chain, "device nodes", machine->gpu_nodes,
                    machine->pci_gpus ? " no-gpu device-nodes " : " device-nodes ");
    DETAIL(link, "GPU nodes in /dev: %d", machine->gpu_nodes);

    const char *libcuda = roof_record_get(chain->record, "libcuda");
    link = add_link(chain, "libcuda", libcuda, " no-libcuda driver-mismatch cuda-failed ");
    DETAIL(link, "%s", libcuda ? libcuda : machine->live ? "not loaded" : machine->libcuda);
}

static void check_toolkit(struct chain *chain)
{
    const char *nvcc = roof_record_get(chain->record, "nvcc");
    json_t *link = add_link(chain, "toolkit", nvcc, "");
    if (nvcc) {
        DETAIL(link, "%s", nvcc);
    } else if (chain->machine->live) {
        roof_record_text(link, "state", "note");
        DETAIL(link, "nvcc is not on the PATH; only compiling needs it%s",
               access("/usr/local/cuda/bin/nvcc", X_OK) == 0
                   ? ": export PATH=/usr/local/cuda/bin:\"$PATH\""
                   : "");
    }
    const char *cupti = roof_record_get(chain->record, "cupti_path");
    const char *release = roof_record_get(chain->record, "cupti");
    const char *driver = roof_record_get(chain->record, "driver_cuda");
    link = add_link(chain, "CUPTI", cupti, " cupti-missing cupti-too-new ");
    if (cupti && release && driver)
        DETAIL(link, "%s, of CUDA %s; the driver is for %s", cupti, release, driver);
    else if (cupti)
        DETAIL(link, "%s", cupti);
}

static void check_chips(struct chain *chain)
{
    size_t supported = 0, count = json_array_size(chain->gpus);
    for (size_t i = 0; i < count; i++) {
        const json_t *gpu = json_array_get(chain->gpus, i);
        const char *support = roof_record_get(gpu, "support");
        supported += json_is_true(json_object_get(gpu, "counted")) ||
                     (support && strcmp(support, "yes") == 0);
    }
    json_t *link = add_link(chain, "chip support", count && supported == count,
                            " chip-unsupported vgpu confidential-compute cmp sli mig mps ");
    if (supported)
        DETAIL(link, "CUPTI supports %zu of %zu", supported, count);
}

static void check_access(struct chain *chain)
{
    const struct roof_machine *machine = chain->machine;
    bool privileged = roof_machine_privileged(machine);
    bool allowed = machine->restricted == 0 || (machine->restricted == 1 && privileged);
    json_t *link = add_link(chain, "permission", chain->counted || allowed,
                            " admin-only option-not-live option-ineffective perfmon-old-driver "
                            "container-capability container-user user-namespace capability-node "
                            "wsl gvisor jetson ");
    if (machine->restricted < 0)
        DETAIL(link, "the driver's setting can't be read");
    else if (machine->restricted == 0)
        DETAIL(link, "open to every user");
    else
        DETAIL(link, "for administrators, and this process is %s", privileged ? "one" : "not one");

    link = add_link(chain, "other users", chain->counted || !machine->holder_count,
                    " counters-busy other-subscriber ");
    if (machine->holder_count)
        DETAIL(link, "%s is running", machine->holders[0].name);
    else
        DETAIL(link, "no DCGM or profiler in sight");
}

static void check_counts(struct chain *chain)
{
    bool probed = false;
    for (size_t i = 0; i < json_array_size(chain->gpus); i++) {
        const json_t *counted = json_object_get(json_array_get(chain->gpus, i), "counted");
        if (!counted)
            continue;
        probed = true;
        json_t *link = add_link(chain, "counted kernel", true, "");
        if (json_is_false(counted))
            roof_record_text(link, "state", "failed");
        DETAIL(link, "GPU %zu%s", i, json_is_true(counted) ? "" : " gave no counts");
    }
    if (!probed)
        DETAIL(add_link(chain, "counted kernel", false,
                        " no-collector probe-crashed probe-hung probe-failed "),
               "not tried");
    const char *survey_error = roof_record_get(chain->record, "survey_error");
    if (survey_error) {
        json_t *link = add_link(chain, "machine record", false, "");
        roof_record_text(link, "state", "note");
        DETAIL(link, "incomplete: %s", survey_error);
    }
}

static void check_twins(struct chain *chain)
{
    for (size_t i = 0; i < json_array_size(chain->gpus); i++) {
        const json_t *gpu = json_array_get(chain->gpus, i);
        const char *state = roof_record_get(gpu, "twins");
        const char *reason = roof_record_get(gpu, "twins_reason");
        if (!state)
            continue;
        json_t *link = add_link(chain, "twins", !reason, "");
        if (strcmp(state, "unavailable") == 0)
            roof_record_text(link, "state", "failed");
        DETAIL(link, "GPU %zu%s%s", i, reason ? ": " : "", reason ? reason : "");
    }
}

const char *roof_links_twins(const struct roof_diagnosis *diagnosis, const json_t *record)
{
    const json_t *gpus = json_object_get(record, "gpus");
    bool blocked = diagnosis->count && !roof_only_counters_lack(diagnosis);
    const char *worst = NULL;
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        const char *state = roof_record_get(json_array_get(gpus, i), "twins");
        if (state && strcmp(state, "unavailable") == 0)
            return state;
        if (state && (!worst || strcmp(state, "unchecked") == 0))
            worst = state;
    }
    if (!worst)
        return blocked && diagnosis->machine->live ? "unavailable" : "unknown";
    return blocked && strcmp(worst, "unchecked") == 0 ? "unknown" : worst;
}

json_t *roof_links_check(const struct roof_diagnosis *diagnosis, const json_t *record)
{
    struct chain chain = {.diagnosis = diagnosis,
                          .machine = diagnosis->machine,
                          .record = record,
                          .gpus = json_object_get(record, "gpus"),
                          .links = json_array()};
    for (size_t i = 0; i < json_array_size(chain.gpus); i++)
        chain.counted |= json_is_true(json_object_get(json_array_get(chain.gpus, i), "counted"));
    check_driver(&chain);
    check_toolkit(&chain);
    check_chips(&chain);
    check_access(&chain);
    check_counts(&chain);
    check_twins(&chain);
    return chain.links;
}
