/* roof selftest: counts kernels of known work, and compares. */
#include <err.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "roofline/bench/known_work.h"
#include "roofline/bench/shared_check.h"
#include "roofline/commands/commands.h"
#include "roofline/commands/companion.h"
#include "roofline/commands/usage.h"
#include "roofline/model/options.h"
#include "roofline/model/status.h"
#include "roofline/support/folder.h"
#include "roofline/support/memory.h"
#include "roofline/support/output.h"

/* Enough launches for a mode that takes one pass from each to get through all passes. */
#define REPEATS_IN_PLACE "40"
/* For each kind of twin, and the kernel itself. */
#define REPEATS_FOR_TWINS "3"
#define ALL_CASES "."

static const char usage[] =
    "Usage: roof selftest [options]\n\n"
    "Counts kernels of known work, and prints expected beside measured.\n\n"
    "      --source auto|counters|software\n"
    "                      software checks twins, needs no counters, and keeps its verdict\n"
    "      --mode MODE     auto, rotate, every or replay (default replay; for software, auto)\n"
    "      --backend NAME  auto, range or session\n"
    "      --cupti FILE    The CUPTI library to load\n"
    "      --repeats N     Launches of each case (default 1 for replay, " REPEATS_FOR_TWINS
    " for software, else " REPEATS_IN_PLACE ")\n"
    "      --only REGEX    Only the cases that match, such as 'fp32|dram'\n"
    "      --device N      The GPU, as CUDA numbers them (default 0), or its UUID\n"
    "  -v, --verbose       Also list the counts that are rightly 0\n"
    "  -h, --help          Show this help\n";

/* Nothing that the user has set for other runs may hide a case. The choice of CUPTI stays. */
static void reset_collector_options(void)
{
    for (size_t i = 0; i < roof_option_count; i++) {
        const struct roof_option *option = &roof_option_table[i];
        if (strcmp(option->flag, "cupti") != 0 && strcmp(option->flag, "backend") != 0)
            unsetenv(option->variable);
    }
    unsetenv(ROOF_STATUS_VARIABLE);
    setenv("ROOF_COUNTING_BUDGET", "100", 1);
    setenv("ROOF_QUIET", "1", 1);
}

static void set_collector_option(const char *flag, const char *value)
{
    for (size_t i = 0; i < roof_option_count; i++) {
        if (strcmp(roof_option_table[i].flag, flag) == 0)
            setenv(roof_option_table[i].variable, value, 1);
    }
}

static int test_counters(struct roof_known_work *work, enum roof_mode mode)
{
    if (!getenv("ROOF_MODE")) {
        setenv("ROOF_MODE", "replay", 1);
        mode = ROOF_MODE_REPLAY;
    }
    setenv("ROOF_REQUIRE_COUNTERS", "1", 1);
    if (!work->repeats)
        work->repeats = mode == ROOF_MODE_REPLAY ? "1" : REPEATS_IN_PLACE;
    int status = roof_known_work_run(work);
    if (status == ROOF_EXIT_DENIED || (status == ROOF_EXIT_UNAVAILABLE && work->reached_gpu))
        warnx("the hardware counters could not be tested. `roof selftest --source software` tests "
              "the FLOPs and bytes that roof gets without them");
    return status;
}

static bool write_verdict(FILE *out, const void *verdict)
{
    fputs(roof_twin_verdict_line(verdict).text, out);
    return true;
}

static void keep_verdict(const struct roof_known_work *work)
{
    char *path = roof_twin_verdict_path(work->gpu_name);
    if (!path) {
        warnx("there is nowhere to keep the verdict: set HOME or XDG_CACHE_HOME");
        return;
    }
    roof_folder_make_parents(path);
    if (roof_output_save(path, write_verdict, &work->verdict))
        fprintf(work->checks.out, "The verdict for GPUs of this kind is kept in %s\n", path);
    free(path);
}

static int test_twins(struct roof_known_work *work)
{
    work->checks.of_twins = true;
    setenv(ROOF_TWIN_CHECK_VARIABLE, "1", 1);
    setenv("ROOF_NVTX", ".", 1); /* A launch outside the ranges gives the right result. */
    if (!work->repeats)
        work->repeats = REPEATS_FOR_TWINS;
    int status = roof_known_work_run(work);
    /* One case can fail the check, but it takes all to pass it. */
    if (work->verdict.outcome == ROOF_TWINS_FAILED ||
        (work->verdict.outcome == ROOF_TWINS_PASSED && strcmp(work->only, ALL_CASES) == 0))
        keep_verdict(work);
    return status;
}

static struct roof_twin_verdict check_silently(const void *request)
{
    struct roof_known_work work = *(const struct roof_known_work *)request;
    char *unread;
    size_t size;
    work.checks.out = roof_allocated(open_memstream(&unread, &size));
    test_twins(&work);
    fclose(work.checks.out);
    free(unread);
    return work.verdict;
}

static int answer_collector(const struct roof_known_work *work, const char *gpu_name)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    struct roof_twin_verdict verdict = roof_shared_check(gpu_name, check_silently, work);
    write_verdict(stdout, &verdict);
    return verdict.outcome == ROOF_TWINS_PASSED ? 0 : ROOF_EXIT_FAILED_CHECK;
}

/* roof-known-work checks its own options. */
static int check_and_run(struct roof_known_work *work)
{
    struct roof_options collector;
    struct roof_option_error error;
    if (!roof_options_from_environment(&collector, &error)) {
        warnx("%s", error.message);
        return ROOF_EXIT_USAGE;
    }
    if (collector.mode == ROOF_MODE_TIME) {
        warnx("--mode time counts nothing, so there is nothing to test");
        return ROOF_EXIT_USAGE;
    }
    if (isatty(STDERR_FILENO))
        fputs("Counting the kernels of known work...\n", stderr);
    work->library = roof_companion_path("libroof.so");
    work->program = roof_companion_path("roof-known-work");
    const char *gpu_name = getenv(ROOF_TWIN_CHECK_VARIABLE);
    int status = collector.source != ROOF_SOURCE_SOFTWARE ? test_counters(work, collector.mode)
                 : gpu_name                               ? answer_collector(work, gpu_name)
                                                          : test_twins(work);
    free(work->program);
    free(work->library);
    return roof_output_finish() ? status : ROOF_EXIT_USAGE;
}

int roof_command_selftest(int argc, char **argv)
{
    static const struct option options[] = {
        {"source", required_argument, NULL, 'c'},  {"mode", required_argument, NULL, 'c'},
        {"backend", required_argument, NULL, 'c'}, {"cupti", required_argument, NULL, 'c'},
        {"repeats", required_argument, NULL, 'r'}, {"only", required_argument, NULL, 'n'},
        {"device", required_argument, NULL, 'd'},  {"verbose", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},          {0},
    };
    struct roof_known_work work = {.only = ALL_CASES, .device = "0", .checks.out = stdout};
    reset_collector_options();
    for (int option, index = 0; (option = getopt_long(argc, argv, "vh", options, &index)) != -1;) {
        if (option == 'c') {
            set_collector_option(options[index].name, optarg);
        } else if (option == 'r') {
            work.repeats = optarg;
        } else if (option == 'n') {
            work.only = optarg;
        } else if (option == 'd') {
            work.device = optarg;
        } else if (option == 'v') {
            work.checks.verbose = true;
        } else {
            return roof_usage_print(usage, option);
        }
    }
    return optind < argc ? roof_usage_refuse_argument(argv[0]) : check_and_run(&work);
}
