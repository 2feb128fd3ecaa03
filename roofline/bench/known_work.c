#include "roofline/bench/known_work.h"

#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "roofline/bench/helper.h"
#include "roofline/model/status.h"
#include "roofline/support/folder.h"
#include "roofline/support/memory.h"
#include "roofline/support/output.h"

#define LINE_BYTES 256

static int start_and_wait(const struct roof_known_work *work, FILE *output, FILE *messages)
{
    char *argv[] = {
        work->program, "--repeats", work->repeats, "--only",
        work->only,    "--device",  work->device,  work->checks.of_twins ? "--twins" : NULL,
        NULL};
    return roof_helper_start(argv, fileno(output), fileno(messages)) ? roof_helper_wait()
                                                                     : ROOF_EXIT_UNAVAILABLE;
}

static void pass_on(FILE *messages, char last[LINE_BYTES])
{
    rewind(messages);
    while (fgets(last, LINE_BYTES, messages))
        fputs(last, stderr);
    last[strcspn(last, "\n")] = '\0';
}

static bool is_crash(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT;
}

/* Only what went wrong on the GPU speaks against twins. A kill, as for lack of memory, does not. */
static struct roof_twin_verdict verdict_of_ending(const struct roof_known_work *work, int status,
                                                  const char *last_message)
{
    bool failed = work->reached_gpu && (status == ROOF_EXIT_FAILED_CHECK || is_crash(status - 128));
    enum roof_twin_outcome outcome = failed ? ROOF_TWINS_FAILED : ROOF_TWINS_UNKNOWN;
    if (status > 128)
        return roof_twin_verdict_make(outcome, "roof-known-work ended by a signal: %s",
                                      strsignal(status - 128));
    return roof_twin_verdict_make(outcome, "%s",
                                  *last_message ? last_message : "roof-known-work gave no counts");
}

static int compare(struct roof_known_work *work, const char *expected_path, const char *counts_path)
{
    if (access(counts_path, F_OK) != 0) {
        warnx("the kernels ran, but libroof.so wrote no counts; `roof doctor` looks for the cause");
        return ROOF_EXIT_UNAVAILABLE;
    }
    struct roof_table counts = {0};
    int status = ROOF_EXIT_USAGE;
    work->checks.repeats = (int)strtol(work->repeats, NULL, 10);
    if (roof_table_read(&counts, counts_path))
        status = roof_checks_run(&work->checks, expected_path, &counts);
    roof_table_free(&counts);
    if (status == 0)
        work->verdict = roof_twin_verdict_make(ROOF_TWINS_PASSED, "counts and results were right");
    else if (*work->checks.problem)
        work->verdict =
            roof_twin_verdict_make(work->checks.any_wrong ? ROOF_TWINS_FAILED : ROOF_TWINS_UNKNOWN,
                                   "%s", work->checks.problem);
    return status;
}

static int run_in(struct roof_known_work *work, const char *folder)
{
    char *expected_path = roof_format("%s/expected.csv", folder);
    char *messages_path = roof_format("%s/messages", folder);
    char *counts_path = roof_format("%s/counts.csv", folder);
    char *pattern = roof_output_pattern_of(counts_path);
    setenv("ROOF_OUTPUT", pattern, 1);
    setenv("CUDA_INJECTION64_PATH", work->library, 1);
    setenv("NVTX_INJECTION64_PATH", work->library, 1);

    int status = ROOF_EXIT_UNAVAILABLE;
    FILE *expected = fopen(expected_path, "w+e");
    FILE *messages = work->checks.of_twins ? fopen(messages_path, "w+e") : stderr;
    if (expected && messages) {
        status = start_and_wait(work, expected, messages);
        rewind(expected);
        work->reached_gpu = fscanf(expected, "%63s", work->gpu_name) == 1;
        char last_message[LINE_BYTES] = "";
        if (messages != stderr)
            pass_on(messages, last_message);
        work->verdict = verdict_of_ending(work, status, last_message);
    } else {
        warn("can't write in %s", folder);
    }
    if (expected)
        fclose(expected);
    if (messages && messages != stderr)
        fclose(messages);
    if (status == 0)
        status = compare(work, expected_path, counts_path);
    free(pattern);
    free(counts_path);
    free(messages_path);
    free(expected_path);
    return status;
}

int roof_known_work_run(struct roof_known_work *work)
{
    if (!work->library || !work->program) {
        const char *missing = work->library ? "roof-known-work" : "libroof.so";
        work->verdict = roof_twin_verdict_make(ROOF_TWINS_UNKNOWN, "%s is not installed", missing);
        return roof_helper_missing(missing);
    }
    const char *base = getenv("TMPDIR");
    char *folder = roof_format("%s/roof-selftest-XXXXXX", base && *base ? base : "/tmp");
    work->verdict = roof_twin_verdict_make(ROOF_TWINS_UNKNOWN, "can't write in %s", folder);
    int status = ROOF_EXIT_USAGE;
    if (mkdtemp(folder)) {
        status = run_in(work, folder);
        roof_folder_remove(folder);
    } else {
        warn("can't create %s", folder);
    }
    free(folder);
    return status;
}
