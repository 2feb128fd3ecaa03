/* The tensor cores, through cuBLASLt. */
#include <math.h>

#include "kernels/peaks/measure.h"
#include "kernels/work/gemm.h"

/* A shape is left out if one product would take longer than this. */
#define LONGEST_PRODUCT_SECONDS 0.025

struct variant {
    struct roof_gemm *gemm;
    int algorithm;
};

struct search {
    double best; /* operations a second, or 0 */
    const char *why_not;
};

static bool run_products(void *context, int products)
{
    const struct variant *variant = context;
    bool launched = true;
    for (int i = 0; launched && i < products; i++)
        launched = roof_gemm_launch(variant->gemm, variant->algorithm);
    return launched;
}

static void try_problem(struct search *search, const struct roof_gemm_problem *problem,
                        double deadline)
{
    double flops = roof_gemm_flops(problem);
    if (search->best > 0 && flops / search->best > LONGEST_PRODUCT_SECONDS)
        return;
    struct variant variant = {roof_gemm_create(problem, &search->why_not), 0};
    if (!variant.gemm)
        return;
    do {
        double rate = flops / roof_time_unit(run_products, &variant);
        if (rate > 0)
            ROOF_REPORT_RATE(roof_work_names[problem->kind], rate, 0, "%dx%dx%d%s, algorithm %d",
                             problem->m, problem->n, problem->k,
                             problem->fast_accumulation ? ", fast accumulation" : "",
                             variant.algorithm);
        search->best = fmax(search->best, rate);
    } while (++variant.algorithm < roof_gemm_algorithms(variant.gemm) && roof_now() < deadline);
    roof_gemm_destroy(variant.gemm);
}

const char *roof_measure_tensor(const struct roof_gpu *gpu, enum roof_work kind, double deadline)
{
    /* A side in proportion to the SMs leaves none idle in the last wave of tiles. */
    int waves = 128 * ((gpu->spec.sm_count + 1) / 2);
    /* Only fp8 has fast accumulation; the others leave out the shapes that ask for it. */
    const struct roof_gemm_problem problems[] = {
        {kind, 4096, 4096, 4096, false},   {kind, waves, 4096, 16384, true},
        {kind, waves, 4096, 16384, false}, {kind, 8192, 8192, 8192, true},
        {kind, 8192, 8192, 8192, false},   {kind, waves, 2048, 8192, true},
        {kind, waves, 2048, 8192, false},  {kind, 2 * waves, 8192, 16384, kind == ROOF_TENSOR_FP8},
    };
    const int count = sizeof problems / sizeof *problems;
    struct search search = {0, "cuBLASLt could not launch its algorithms"};
    for (int i = 0; i < count; i++) {
        double now = roof_now();
        /* Loading cuBLASLt from a cold disk can use up the time; three shapes are always tried. */
        if (i > 2 && now > deadline)
            break;
        if (kind == ROOF_TENSOR_FP8 || !problems[i].fast_accumulation)
            try_problem(&search, &problems[i], now + (deadline - now) / (count - i));
    }
    return search.best > 0 ? NULL : search.why_not;
}
