/* roof-known-work: runs kernels of known work, and prints what a profiler must count. */
#include <err.h>
#include <getopt.h>
#include <regex.h>
#include <stdio.h>

#include "kernels/common/program.h"
#include "kernels/known_work/cases.h"
#include "roofline/model/twin_verdict.h"

static const struct {
    const char *name;
    const struct roof_arithmetic_kernel *kernel;
} kernel_cases[] = {
    {"sparse_fp16", &roof_sparse_kernel},
    {"dense_fp16", &roof_dense_kernel},
    {"branches", &roof_branches_kernel},
};

/* The memory levels come first, then the kinds of work, then those. */
enum {
    SPARSE_CASE = ROOF_LEVELS + ROOF_WORK_KINDS,
    CASES = SPARSE_CASE + sizeof kernel_cases / sizeof *kernel_cases
};

static const char usage[] =
    "Usage: roof-known-work [--repeats N] [--only REGEX] [--device N|UUID] [--twins]\n"
    "Runs each case in an NVTX range of its name, and prints as CSV what one repeat must count.\n"
    "With --twins, it first names the GPU, and verifies each result against a launch outside\n"
    "the range.\n";

static const char *case_name(int index)
{
    if (index >= SPARSE_CASE)
        return kernel_cases[index - SPARSE_CASE].name;
    return index < ROOF_LEVELS ? roof_level_names[index] : roof_work_names[index - ROOF_LEVELS];
}

static bool applies(int index, bool for_twins)
{
    return for_twins ? index != ROOF_L2 && index != ROOF_L1 : index <= SPARSE_CASE;
}

static const char *run_case(const struct roof_case *run, int index)
{
    if (index >= SPARSE_CASE)
        return roof_run_kernel_case(run, kernel_cases[index - SPARSE_CASE].kernel);
    return index < ROOF_LEVELS ? roof_run_memory_case(run, index)
                               : roof_run_work_case(run, index - ROOF_LEVELS);
}

static void run_cases(const regex_t *only, const char *device, struct roof_case run)
{
    bool chosen[CASES], any = false;
    for (int i = 0; i < CASES; i++)
        any |= chosen[i] =
            applies(i, run.for_twins) && regexec(only, case_name(i), 0, NULL, 0) == 0;
    if (!any)
        errx(ROOF_EXIT_USAGE,
             "--only matches no case; they have names like dram, fp32, tensor_bf16");

    struct roof_gpu gpu;
    roof_gpu_open(&gpu, roof_gpu_find(device));
    run.gpu = &gpu;
    if (run.for_twins) {
        int driver = 0;
        ROOF_CHECK(cudaDriverGetVersion(&driver));
        printf(ROOF_TWIN_GPU_NAME "\n", gpu.spec.major, gpu.spec.minor, driver);
    }
    puts("case,column,expected,tolerance_percent");
    roof_flush_output();
    for (int i = 0; i < CASES; i++) {
        if (!chosen[i])
            continue;
        run.name = case_name(i);
        const char *skipped = run_case(&run, i);
        roof_flush_output();
        if (skipped)
            warnx("%s is skipped: %s", run.name, skipped);
    }
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"repeats", required_argument, NULL, 'r'}, {"only", required_argument, NULL, 'n'},
        {"device", required_argument, NULL, 'd'},  {"twins", no_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},          {0},
    };
    struct roof_case run = {.repeats = 1};
    const char *pattern = ".", *device = "0";
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'r') {
            run.repeats = (int)roof_parse_count("--repeats", optarg, 1, 100000);
        } else if (option == 'd') {
            device = optarg;
        } else if (option == 't') {
            run.for_twins = true;
        } else if (option == 'n') {
            pattern = optarg;
        } else {
            fputs(usage, option == 'h' ? stdout : stderr);
            return option == 'h' ? 0 : ROOF_EXIT_USAGE;
        }
    }
    if (optind < argc) {
        fputs(usage, stderr);
        return ROOF_EXIT_USAGE;
    }
    regex_t only;
    if (regcomp(&only, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        errx(ROOF_EXIT_USAGE, "--only takes a POSIX extended regular expression");
    run_cases(&only, device, run);
    regfree(&only);
    return 0;
}
