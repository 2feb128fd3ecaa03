/* Pairs of kernels: one that is slow for a planted reason, and one that does its job without it. */
#ifndef ROOF_KERNELS_CAUSES_CASES_H
#define ROOF_KERNELS_CAUSES_CASES_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BENCH_FLOATS (1 << 26)
#define BENCH_THREADS 256

struct bench {
    float *in, *out; /* BENCH_FLOATS each, and zeros at first */
    int sm_count, shared_bytes_of_block;
};

struct cause_case {
    const char *name, *cause;
    /* Queues the work on the default stream. False if this machine can't run it. */
    bool (*launch)(const struct bench *bench, bool mended);
};

/* Each list ends with a NULL name. */
extern const struct cause_case memory_cases[], instruction_cases[], grid_cases[], library_cases[];

#ifdef __cplusplus
}
#endif

#ifdef __CUDACC__
static __device__ inline unsigned thread_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

/* Four independent chains, which keep the fp32 pipe full. It takes 8 FLOPs for each round. */
template <int ROUNDS> static __device__ inline float churn(float x, float factor)
{
    float a = x, b = x + 1, c = x + 2, d = x + 3;
#pragma unroll 64
    for (int round = 0; round < ROUNDS; round++) {
        a = fmaf(a, factor, 0.25f);
        b = fmaf(b, factor, 0.25f);
        c = fmaf(c, factor, 0.25f);
        d = fmaf(d, factor, 0.25f);
    }
    return a + b + c + d;
}
#endif

#endif
