/*
 * Runs kernels that are slow for a known reason, each in the NVTX range CAUSE/CASE/slow, and their
 * mended versions in CAUSE/CASE/mended.
 */
#include <err.h>
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <string.h>

#include "kernels/causes/cases.h"
#include "kernels/common/program.h"

static void run(const struct cause_case *each, const struct bench *bench, long long launches)
{
    for (int mended = 0; mended < 2; mended++) {
        char range[128];
        snprintf(range, sizeof range, "%s/%s/%s", each->cause, each->name,
                 mended ? "mended" : "slow");
        bool ran = true;
        nvtxRangePushA(range);
        for (long long launch = 0; ran && launch < launches; launch++)
            ran = each->launch(bench, mended);
        nvtxRangePop();
        ROOF_CHECK(cudaGetLastError());
        ROOF_CHECK(cudaDeviceSynchronize());
        printf("%s %s\n", ran ? "ran" : "skipped", range);
    }
}

int main(int argc, char **argv)
{
    if (argc > 3 || (argc > 1 && *argv[1] == '-'))
        errx(ROOF_EXIT_USAGE, "usage: roof-causes [LAUNCHES [CAUSE or CASE]]");
    long long launches = argc > 1 ? roof_parse_count("LAUNCHES", argv[1], 1, 1000000) : 20;
    const char *only = argc > 2 ? argv[2] : NULL;

    roof_use_device(0);
    struct bench bench = {.in = roof_device_zeros(BENCH_FLOATS * sizeof(float)),
                          .out = roof_device_zeros(BENCH_FLOATS * sizeof(float))};
    ROOF_CHECK(cudaDeviceGetAttribute(&bench.sm_count, cudaDevAttrMultiProcessorCount, 0));
    ROOF_CHECK(cudaDeviceGetAttribute(&bench.shared_bytes_of_block,
                                      cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));

    const struct cause_case *lists[] = {memory_cases, instruction_cases, grid_cases, library_cases};
    bool found = false;
    for (size_t list = 0; list < sizeof lists / sizeof(const struct cause_case *); list++) {
        for (const struct cause_case *each = lists[list]; each->name; each++) {
            if (only && strcmp(only, each->cause) != 0 && strcmp(only, each->name) != 0)
                continue;
            run(each, &bench, launches);
            found = true;
        }
    }
    if (!found)
        errx(ROOF_EXIT_USAGE, "there is no cause or case %s", only);
    roof_flush_output();
    return 0;
}
