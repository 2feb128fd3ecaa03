/* Takes the place of gemm.c in a build without cuBLASLt. */
#include "kernels/work/gemm.h"

#include <stddef.h>

struct roof_gemm *roof_gemm_create(const struct roof_gemm_problem *problem, const char **why_not)
{
    (void)problem;
    *why_not = "roof was built without cuBLASLt";
    return NULL;
}

struct roof_operands roof_gemm_operands(const struct roof_gemm *gemm)
{
    (void)gemm;
    return (struct roof_operands){0};
}

int roof_gemm_algorithms(const struct roof_gemm *gemm)
{
    (void)gemm;
    return 0;
}

bool roof_gemm_launch(const struct roof_gemm *gemm, int algorithm)
{
    (void)gemm, (void)algorithm;
    return false;
}

void roof_gemm_destroy(struct roof_gemm *gemm)
{
    (void)gemm;
}
