#include "roofline/probe/probe.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "roofline/diagnosis/checks.h"
#include "roofline/diagnosis/cupti_support.h"
#include "roofline/diagnosis/diagnose.h"
#include "roofline/diagnosis/files.h"
#include "roofline/diagnosis/program.h"
#include "roofline/model/options.h"
#include "roofline/model/status.h"
#include "roofline/model/twin_check.h"
#include "roofline/probe/record.h"
#include "roofline/probe/spawn.h"
#include "roofline/read/table.h"
#include "roofline/support/folder.h"
#include "roofline/support/output.h"

#define SCRATCH_PATH (PATH_MAX + 16)

struct probe {
    const char *collector;
    double seconds;
    json_t *record, *survey;
    struct roof_diagnosis *diagnosis;
    char folder[PATH_MAX];
    char log[SCRATCH_PATH], csv[SCRATCH_PATH], status[SCRATCH_PATH];
    const char *source; /* for the collector; NULL if the child runs without it */
    bool refused;
    char detail[512], call[128]; /* what the latest refusal points to */
};

/* The user's filters must not hide the probe's kernel, nor may it overwrite their CSV. */
static void prepare_child(const void *data)
{
    const struct probe *probe = data;
    for (size_t i = 0; i < roof_option_count; i++) {
        const char *variable = roof_option_table[i].variable;
        if (strcmp(variable, "ROOF_CUPTI") != 0 && strcmp(variable, "ROOF_BACKEND") != 0)
            unsetenv(variable);
    }
    char *pattern = roof_output_pattern_of(probe->csv);
    setenv("ROOF_OUTPUT", pattern, 1);
    free(pattern);
    setenv("ROOF_QUIET", "1", 1);
    setenv(ROOF_STATUS_VARIABLE, probe->status, 1);
    unsetenv("CUDA_INJECTION64_PATH");
    if (!probe->source)
        return;
    setenv("CUDA_INJECTION64_PATH", probe->collector, 1);
    setenv("ROOF_SOURCE", probe->source, 1);
    if (strcmp(probe->source, "counters") == 0) {
        setenv("ROOF_MODE", "replay", 1);
        setenv("ROOF_REQUIRE_COUNTERS", "1", 1);
    }
}

static struct roof_ending run_child(struct probe *probe, const char *task, const char *argument)
{
    unlink(probe->csv);
    FILE *status = fopen(probe->status, "we");
    if (status)
        fclose(status);
    char *self = realpath("/proc/self/exe", NULL);
    const char *arguments[] = {self ? self : "/proc/self/exe", "probe", task, argument, NULL};
    struct roof_ending ending =
        roof_spawn(arguments, probe->log, probe->seconds, prepare_child, probe);
    free(self);
    return ending;
}

/* Turns a bad ending into a refusal. */
static void describe_ending(struct probe *probe, struct roof_ending ending, const char *step,
                            struct roof_refusal *refusal)
{
    char said[256];
    roof_file_value("", probe->log, "", said, sizeof said);
    refusal->detail = probe->detail;
    if (ending.how == ROOF_ENDED_HUNG) {
        refusal->kind = ROOF_REFUSAL_PROBE_HUNG;
        snprintf(probe->detail, sizeof probe->detail,
                 "the probe hung while %.100s, and was stopped after %g s", step, probe->seconds);
    } else if (ending.how == ROOF_ENDED_CRASHED) {
        refusal->kind = ROOF_REFUSAL_PROBE_CRASHED;
        snprintf(probe->detail, sizeof probe->detail,
                 "the probe crashed while %.100s: signal %d (%.60s)", step, ending.code,
                 strsignal(ending.code));
    } else {
        refusal->kind = ROOF_REFUSAL_PROBE_FAILED;
        snprintf(probe->detail, sizeof probe->detail,
                 "the probe ended with status %d while %.100s%s%s", ending.code, step,
                 *said ? ": " : "", said);
    }
}

static struct roof_refusal refusal_with_versions(const struct probe *probe)
{
    return (struct roof_refusal){
        .cupti_version = roof_record_get_number(probe->survey, "cupti_version"),
        .driver_version = roof_record_get_number(probe->survey, "driver_version"),
        .cuda_result = roof_record_get_number(probe->survey, "cuda_result"),
    };
}

/* Takes the collector's first refusal and its CUPTI. False if the collector never spoke. */
static bool read_status(struct probe *probe, struct roof_refusal *refusal)
{
    bool spoke = false;
    probe->refused = false;
    char *text = roof_file_text("", probe->status), *rest;
    for (char *lines = text; lines;) {
        struct roof_status status;
        if (!roof_status_parse(strsep(&lines, "\n"), &status))
            continue;
        spoke = true;
        int number = (int)strtol(status.detail, &rest, 10);
        if (status.event == ROOF_EVENT_CUPTI) {
            refusal->cupti_version = number;
        } else if (status.event == ROOF_EVENT_REFUSED && !probe->refused) {
            probe->refused = true;
            refusal->cupti_result = number;
            roof_line_copy(probe->call, sizeof probe->call, rest);
            refusal->call = *probe->call ? probe->call : NULL;
        }
    }
    free(text);
    return spoke;
}

static bool counts_flops(struct probe *probe, const char *source, size_t gpu,
                         struct roof_ending *ending)
{
    char ordinal[24];
    snprintf(ordinal, sizeof ordinal, "%zu", gpu);
    probe->source = source;
    *ending = run_child(probe, "launch", ordinal);
    struct roof_table table = {0};
    bool counted = ending->how == ROOF_ENDED_EXITED && !ending->code &&
                   access(probe->csv, F_OK) == 0 && roof_table_read(&table, probe->csv) &&
                   table.count > 0 && table.rows[0].flops > 0;
    roof_table_free(&table);
    return counted;
}

/* The id of a set-up of this GPU that is known to stand in the way, or NULL. */
static const char *unsupported_setup(const json_t *gpu)
{
    const char *support = roof_record_get(gpu, "support");
    if (support && strcmp(support, ROOF_CUPTI_SUPPORTED) != 0)
        return support;
    if (json_is_true(json_object_get(gpu, "mps")))
        return "mps";
    return json_is_true(json_object_get(gpu, "mig")) ? "mig" : NULL;
}

static void explain_count(struct probe *probe, const json_t *gpu, struct roof_ending ending)
{
    struct roof_refusal refusal = refusal_with_versions(probe);
    bool spoke = read_status(probe, &refusal), exited = ending.how == ROOF_ENDED_EXITED;
    const char *no_cupti = roof_record_get(probe->survey, "cupti_error");
    if (!refusal.cupti_result && (!exited || (ending.code && !probe->refused && !no_cupti))) {
        describe_ending(probe, ending, "counting a kernel", &refusal);
    } else if (no_cupti && !refusal.cupti_version) {
        refusal.kind = ROOF_REFUSAL_NO_CUPTI;
        refusal.detail = no_cupti;
    } else if (unsupported_setup(gpu)) {
        refusal.kind = ROOF_REFUSAL_UNSUPPORTED;
        refusal.detail = unsupported_setup(gpu);
    } else if (!spoke) {
        refusal.kind = ROOF_REFUSAL_NO_COLLECTOR;
        refusal.detail = "the kernel ran, but the driver did not load libroof.so";
    } else {
        refusal.kind = refusal.call ? ROOF_REFUSAL_CALL_FAILED : ROOF_REFUSAL_SILENT;
    }
    roof_diagnose_refusal(probe->diagnosis, &refusal);
}

/* The doctor changes nothing, so it leaves the check of a new chip to others. */
static void try_twins(struct probe *probe, json_t *gpu, size_t index, bool counted)
{
    const char *capability = roof_record_get(gpu, "compute_capability");
    if (!capability)
        return;
    char *point;
    struct roof_twin_gpu kind = {.driver_version =
                                     roof_record_get_number(probe->survey, "driver_version")};
    kind.major = (int)strtol(capability, &point, 10);
    kind.minor = (int)strtol(point + 1, NULL, 10);
    char why[ROOF_TWIN_WHY_BYTES] = "";
    const char *state = "available";
    struct roof_ending ending;
    if (!roof_twins_allowed(&kind, false, why, sizeof why)) {
        state = roof_twins_known(&kind).outcome == ROOF_TWINS_UNKNOWN ? "unchecked" : "unavailable";
    } else if (!counted && !counts_flops(probe, "software", index, &ending)) {
        state = "unavailable";
        snprintf(why, sizeof why, "a twin gave no counts either");
    }
    roof_record_text(gpu, "twins", "%s", state);
    roof_record_text(gpu, "twins_reason", "%s", why);
}

static void count_on_each(struct probe *probe, json_t *gpus)
{
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        json_t *gpu = json_array_get(gpus, i);
        char subject[32];
        snprintf(subject, sizeof subject, "GPU %zu: ", i);
        struct roof_ending ending;
        bool counted = counts_flops(probe, "counters", i, &ending);
        json_object_set_new(gpu, "counted", json_boolean(counted));
        probe->diagnosis->subject = json_array_size(gpus) > 1 ? subject : NULL;
        if (!counted)
            explain_count(probe, gpu, ending);
        probe->diagnosis->subject = NULL;
        try_twins(probe, gpu, i, counted);
    }
}

/* CUDA shows no GPU. `refusal` already tells of a survey that stopped early. */
static void explain_start(struct probe *probe, struct roof_refusal *refusal)
{
    const char *no_libcuda = roof_record_get(probe->survey, "libcuda_error");
    const char *no_cupti = roof_record_get(probe->survey, "cupti_error");
    if (no_libcuda || json_object_get(probe->survey, "cuda_result") || !refusal->detail) {
        refusal->kind = no_libcuda ? ROOF_REFUSAL_NO_LIBCUDA : ROOF_REFUSAL_NO_DRIVER;
        refusal->detail = no_libcuda;
    }
    roof_diagnose_refusal(probe->diagnosis, refusal);
    if (no_cupti && probe->diagnosis->machine->pci_gpus) {
        refusal->detail = no_cupti;
        roof_add_cupti_missing(probe->diagnosis, refusal);
    }
}

static void survey_and_count(struct probe *probe)
{
    char path[SCRATCH_PATH];
    snprintf(path, sizeof path, "%s/survey", probe->folder);
    struct roof_ending ending = run_child(probe, "survey", path);
    probe->survey = json_load_file(path, 0, NULL);
    struct roof_refusal refusal = refusal_with_versions(probe);
    const char *step = probe->survey ? roof_record_get(probe->survey, "step") : "starting";
    if (step) {
        describe_ending(probe, ending, step, &refusal);
        roof_record_text(probe->record, "survey_error", "%s", refusal.detail);
    }
    json_t *found = json_object_get(probe->survey, "machine");
    json_t *gpus = json_object_get(found, "gpus");
    bool has_gpus = json_array_size(gpus) > 0;
    if (!has_gpus)
        json_object_del(found, "gpus"); /* Those named in the driver's files stay. */
    json_object_update(probe->record, found);

    if (!has_gpus) {
        explain_start(probe, &refusal);
    } else if (probe->collector) {
        count_on_each(probe, gpus);
    } else {
        refusal.kind = ROOF_REFUSAL_NO_COLLECTOR;
        refusal.detail = "libroof.so is not installed with the roof command";
        roof_diagnose_refusal(probe->diagnosis, &refusal);
    }
    json_decref(probe->survey);
}

static void find_toolkit(struct probe *probe)
{
    char *nvcc = roof_program_find("nvcc");
    if (!nvcc)
        return;
    roof_record_text(probe->record, "nvcc", "%s", nvcc);
    const char *arguments[] = {nvcc, "--version", NULL};
    roof_spawn(arguments, probe->log, probe->seconds, NULL, NULL);
    char line[128];
    roof_file_value("", probe->log, "Cuda compilation tools", line, sizeof line);
    const char *version = strstr(line, ", V");
    if (version)
        roof_record_text(probe->record, "toolkit", "%s", version + 3);
    free(nvcc);
}

bool roof_probe_run(const char *collector, double seconds, json_t *record,
                    struct roof_diagnosis *diagnosis)
{
    struct probe probe = {
        .collector = collector, .seconds = seconds, .record = record, .diagnosis = diagnosis};
    const char *scratch = getenv("TMPDIR");
    snprintf(probe.folder, sizeof probe.folder, "%s/roof-doctor-XXXXXX",
             scratch && *scratch == '/' && access(scratch, W_OK) == 0 ? scratch : "/tmp");
    sigset_t signals;
    roof_spawn_hold_signals(&signals);
    bool has_folder = mkdtemp(probe.folder);
    if (has_folder) {
        snprintf(probe.log, sizeof probe.log, "%s/log", probe.folder);
        snprintf(probe.csv, sizeof probe.csv, "%s/probe.csv", probe.folder);
        snprintf(probe.status, sizeof probe.status, "%s/status", probe.folder);
        find_toolkit(&probe);
        survey_and_count(&probe);
        roof_folder_remove(probe.folder);
    }
    sigprocmask(SIG_SETMASK, &signals, NULL);
    return has_folder;
}
