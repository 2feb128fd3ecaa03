/* roof-known-work: runs kernels of known work, and prints what a profiler must count. */
#include <err.h>
#include <getopt.h>
#include <regex.h>
#include <stdio.h>

#include "kernels/common/program.h"
#include "kernels/known_work/cases.h"

/* The memory levels come first, then the kinds of work. */
enum {
    SPARSE_CASE = ROOF_LEVELS + ROOF_WORK_KINDS,
    CASES
};

static const char usage[] =
    "Usage: roof-known-work [--repeats N] [--only REGEX] [--device N]\n"
    "Runs each case in an NVTX range of its name, and prints as CSV what one repeat must count.\n";

static const char *case_name(int index)
{
    if (index == SPARSE_CASE)
        return "sparse_fp16";
    return index < ROOF_LEVELS ? roof_level_names[index] : roof_work_names[index - ROOF_LEVELS];
}

static void run_cases(const regex_t *only, int device, int repeats)
{
    bool chosen[CASES], any = false;
    for (int i = 0; i < CASES; i++)
        any |= chosen[i] = regexec(only, case_name(i), 0, NULL, 0) == 0;
    if (!any)
        errx(ROOF_EXIT_USAGE, "--only matches no case; they have names like l2, fp32, tensor_bf16");

    struct roof_gpu gpu;
    roof_gpu_open(&gpu, device);
    puts("case,column,expected,tolerance_percent");
    for (int i = 0; i < CASES; i++) {
        if (!chosen[i])
            continue;
        struct roof_case run = {case_name(i), &gpu, repeats};
        const char *skipped = i < ROOF_LEVELS    ? roof_run_memory_case(&run, i)
                              : i == SPARSE_CASE ? roof_run_sparse_case(&run)
                                                 : roof_run_work_case(&run, i - ROOF_LEVELS);
        roof_flush_output();
        if (skipped)
            warnx("%s is skipped: %s", run.name, skipped);
    }
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"repeats", required_argument, NULL, 'r'},
        {"only", required_argument, NULL, 'n'},
        {"device", required_argument, NULL, 'd'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    int repeats = 1, device = 0;
    const char *pattern = ".";
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'r') {
            repeats = (int)roof_parse_count("--repeats", optarg, 1, 100000);
        } else if (option == 'd') {
            device = (int)roof_parse_count("--device", optarg, 0, 9999);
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
    run_cases(&only, device, repeats);
    regfree(&only);
    return 0;
}
