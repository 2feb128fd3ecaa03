/* Kernels that their instructions hold back. */
#include "kernels/causes/cases.h"

#define GRID BENCH_FLOATS / 4 / BENCH_THREADS, BENCH_THREADS
#define EACH(x, f)                                                                                 \
    {                                                                                              \
        f(x.x), f(x.y), f(x.z), f(x.w)                                                             \
    }

/* Four kinds of item, each with code of its own. The mended kernel has them sorted by warp. */
template <bool MENDED> __global__ void by_kind(const float *in, float *out, float factor)
{
    unsigned i = thread_index(), kind = (MENDED ? i / 32 : i) % 4;
    float x = in[i];
    if (kind == 0)
        x = churn<256>(x, factor);
    else if (kind == 1)
        x = churn<320>(x + 1, factor);
    else if (kind == 2)
        x = churn<384>(x + 2, factor);
    else
        x = churn<448>(x + 3, factor);
    out[i] = x;
}

static bool divergence(const bench *b, bool mended)
{
    (mended ? by_kind<true> : by_kind<false>)<<<1 << 14, BENCH_THREADS>>>(b->in, b->out, 0.5f);
    return true;
}

/* A constant without an f makes its whole expression double. */
template <typename constant> __global__ void relax(const float4 *in, float4 *out)
{
    auto steps = [](float x) {
#pragma unroll
        for (int step = 0; step < 12; step++)
            x = x * (constant)0.9 + (constant)0.1;
        return x;
    };
    float4 x = in[thread_index()];
    out[thread_index()] = EACH(x, steps);
}

static bool double_constants(const bench *b, bool mended)
{
    (mended ? relax<float> : relax<double>)<<<GRID>>>((float4 *)b->in, (float4 *)b->out);
    return true;
}

template <typename real> __global__ void iterate(const float4 *in, float4 *out, real factor)
{
    auto steps = [=](real x) {
#pragma unroll
        for (int step = 0; step < 256; step++)
            x = x * factor + (real)0.25;
        return (float)x;
    };
    float4 x = in[thread_index()];
    out[thread_index()] = EACH(x, steps);
}

static bool double_arithmetic(const bench *b, bool mended)
{
    if (mended)
        iterate<<<GRID>>>((float4 *)b->in, (float4 *)b->out, 0.5f);
    else
        iterate<<<GRID>>>((float4 *)b->in, (float4 *)b->out, 0.5);
    return true;
}

/* Adds up the digits of each value's index. A division by a variable takes some 10 instructions. */
template <unsigned KNOWN> __global__ void add_digits(const float4 *in, float4 *out, unsigned given)
{
    unsigned base = KNOWN ? KNOWN : given, index = 4 * thread_index();
    auto add = [&](float x) {
        unsigned rest = index++, sum = 0;
#pragma unroll
        for (int digit = 0; digit < 16; digit++, rest /= base)
            sum += rest % base;
        return x + __uint_as_float(sum);
    };
    float4 x = in[thread_index()];
    out[thread_index()] = EACH(x, add);
}

static bool divisions(const bench *b, bool mended)
{
    (mended ? add_digits<32> : add_digits<0>)<<<GRID>>>((float4 *)b->in, (float4 *)b->out, 32);
    return true;
}

/* The sum of 24 powers of e: each by itself, or from the one before. */
template <bool MENDED> __global__ void add_powers(const float4 *in, float4 *out)
{
    auto series = [](float x) {
        float sum = 0, first = __expf(x);
#pragma unroll
        for (int n = 1; n <= 24; n++)
            sum = MENDED ? fmaf(sum, first, first) : sum + __expf(n * x);
        return sum;
    };
    float4 x = in[thread_index()];
    out[thread_index()] = EACH(x, series);
}

static bool special_functions(const bench *b, bool mended)
{
    (mended ? add_powers<true> : add_powers<false>)<<<GRID>>>((float4 *)b->in, (float4 *)b->out);
    return true;
}

const cause_case instruction_cases[] = {
    {"branches-by-lane", "divergence", divergence},
    {"double-constants", "fp64", double_constants},
    {"double-arithmetic", "fp64", double_arithmetic},
    {"divisions", "instructions", divisions},
    {"special-functions", "instructions", special_functions},
    {},
};
