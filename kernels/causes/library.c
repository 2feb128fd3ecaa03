/* Matrix products that their caller holds back. */
#include "kernels/causes/cases.h"
#include "kernels/work/gemm.h"

static bool multiply(struct roof_gemm **gemm, enum roof_work kind, int depth)
{
    const char *why_not;
    if (!*gemm)
        *gemm =
            roof_gemm_create(&(struct roof_gemm_problem){kind, 4096, 4096, depth, false}, &why_not);
    return *gemm && roof_gemm_launch(*gemm, 0);
}

static bool fp32_product(const struct bench *bench, bool mended)
{
    static struct roof_gemm *gemms[2];
    (void)bench;
    return multiply(&gemms[mended], mended ? ROOF_TENSOR_TF32 : ROOF_FP32, 4096);
}

static bool odd_product(const struct bench *bench, bool mended)
{
    static struct roof_gemm *gemms[2];
    (void)bench;
    return multiply(&gemms[mended], ROOF_TENSOR_FP16, mended ? 4096 : 4095);
}

const struct cause_case library_cases[] = {
    {"fp32-product", "no-tensor-cores", fp32_product},
    {"odd-product", "misaligned", odd_product},
    {0},
};
