/* Matrix products on the tensor cores or in fp32, through cuBLASLt, in the TN layout. */
#ifndef ROOF_KERNELS_WORK_GEMM_H
#define ROOF_KERNELS_WORK_GEMM_H

#include <stdbool.h>

#include "kernels/work/gpu.h"

struct roof_gemm_problem {
    enum roof_work kind;
    int m, n, k; /* m and n are multiples of 128 */
    /* Only for fp8: the tensor cores' fp32 sums are not moved to more exact ones now and then. */
    bool fast_accumulation;
};

struct roof_gemm;

/* NULL, with the reason in `why_not`, if there is no library, algorithm or room for it. */
struct roof_gemm *roof_gemm_create(const struct roof_gemm_problem *problem, const char **why_not);

/* They start as zeros. */
struct roof_operands roof_gemm_operands(const struct roof_gemm *gemm);

/* At least 1. Algorithm 0 is the one that cuBLASLt expects to be fastest. */
int roof_gemm_algorithms(const struct roof_gemm *gemm);

/* Queues one product on the default stream. False if cuBLASLt turns down its own algorithm. */
bool roof_gemm_launch(const struct roof_gemm *gemm, int algorithm);

void roof_gemm_destroy(struct roof_gemm *gemm);

static inline double roof_gemm_flops(const struct roof_gemm_problem *problem)
{
    return 2.0 * problem->m * problem->n * problem->k;
}

#endif
