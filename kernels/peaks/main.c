/* roof-peaks [DEVICE]: the GPU's side of `roof peaks`. */
#include <stdio.h>

#include "kernels/common/program.h"
#include "kernels/peaks/measure.h"

#define CEILINGS (ROOF_LEVELS + ROOF_WORK_KINDS)
/* With CUDA's start and the last variants' overrun, this keeps a run under 15 s. */
#define SEARCH_SECONDS 10.0

static void report_gpu(const struct roof_gpu *gpu)
{
    printf("gpu\t%s", roof_gpu_uuid(&gpu->properties).text);
    const struct roof_gpu_spec *spec = &gpu->spec;
    printf("\t%d\t%d\t%d\t%.0f\t%.0f\t%d\t%s\n", spec->major, spec->minor, spec->sm_count,
           spec->sm_clock_mhz, spec->memory_clock_mhz, spec->memory_bus_bits, spec->name);
}

/* A ceiling's share of the time. They are numbered with the memory levels first. */
static double weight(const struct roof_gpu *gpu, int ceiling)
{
    int kind = ceiling - ROOF_LEVELS;
    if (kind < 0)
        return ceiling == ROOF_DRAM ? 3 : 1;
    if (roof_gpu_lacks(gpu, kind))
        return 0;
    return roof_work_is_tensor(kind) ? 3 : 1;
}

static const char *measure(const struct roof_gpu *gpu, int ceiling, double deadline)
{
    int kind = ceiling - ROOF_LEVELS;
    if (kind < 0)
        return roof_measure_memory(gpu, ceiling, deadline);
    if (roof_gpu_lacks(gpu, kind))
        return roof_gpu_lacks(gpu, kind);
    return roof_work_is_tensor(kind) ? roof_measure_tensor(gpu, kind, deadline)
                                     : roof_measure_fma(gpu, kind, deadline);
}

int main(int argc, char **argv)
{
    if (argc > 2) {
        fputs("Usage: roof-peaks [DEVICE]\nIt is started by `roof peaks`.\n", stderr);
        return ROOF_EXIT_USAGE;
    }
    struct roof_gpu gpu;
    roof_gpu_open(&gpu, argc > 1 ? (int)roof_parse_count("--device", argv[1], 0, 9999) : 0);
    report_gpu(&gpu);
    double end = roof_now() + SEARCH_SECONDS, total = 0, done = 0;
    for (int ceiling = 0; ceiling < CEILINGS; ceiling++)
        total += weight(&gpu, ceiling);

    roof_warm_up(&gpu);
    for (int ceiling = 0; ceiling < CEILINGS; ceiling++) {
        const char *name = ceiling < ROOF_LEVELS ? roof_level_names[ceiling]
                                                 : roof_work_names[ceiling - ROOF_LEVELS];
        printf("start\t%s\t%.3f\n", name, done / total);
        roof_flush_output();
        double share = weight(&gpu, ceiling), now = roof_now();
        double deadline = share > 0 ? now + (end - now) * share / (total - done) : now;
        const char *why_not = measure(&gpu, ceiling, deadline);
        if (why_not)
            printf("skip\t%s\t%s\n", name, why_not);
        done += share;
    }
    roof_flush_output();
    return 0;
}
