/* Kernels that the way to their data holds back. */
#include "kernels/causes/cases.h"

#define GRID(items) (items) / BENCH_THREADS, BENCH_THREADS

/* Writes a series of 16 values for each thread. */
template <bool MENDED> __global__ void write_series(const float *in, float *out, int length)
{
    unsigned i = thread_index(), count = gridDim.x * blockDim.x;
    float x = in[i];
    for (int step = 0; step < length; step++)
        out[MENDED ? step * count + i : i * length + step] = x + step;
}

static bool strided_stores(const bench *b, bool mended)
{
    (mended ? write_series<true> : write_series<false>)<<<GRID(BENCH_FLOATS / 16)>>>(b->in, b->out,
                                                                                     16);
    return true;
}

template <bool MENDED> __global__ void series_maximum(const float *in, float *out, int length)
{
    unsigned i = thread_index(), count = gridDim.x * blockDim.x;
    float most = 0;
    for (int step = 0; step < length; step++)
        most = fmaxf(most, in[MENDED ? step * count + i : i * length + step]);
    out[i] = most;
}

static bool strided_loads(const bench *b, bool mended)
{
    (mended ? series_maximum<true>
            : series_maximum<false>)<<<GRID(BENCH_FLOATS / 128)>>>(b->in, b->out, 128);
    return true;
}

/* Each thread keeps the last 32 values of its series in shared memory, and adds an earlier one. */
template <bool MENDED> __global__ void echo(const float *in, float *out, int delay)
{
    __shared__ float lines[32 * BENCH_THREADS];
    auto at = [](int slot) {
        return MENDED ? slot * BENCH_THREADS + threadIdx.x : threadIdx.x * 32 + slot;
    };
    unsigned i = thread_index(), count = gridDim.x * blockDim.x;
    for (int slot = 0; slot < 32; slot++)
        lines[at(slot)] = in[slot * count + i];
    for (int slot = 0; slot < 32; slot++)
        out[slot * count + i] = lines[at(slot)] + lines[at((slot + delay) % 32)];
}

static bool bank_conflicts(const bench *b, bool mended)
{
    (mended ? echo<true> : echo<false>)<<<GRID(BENCH_FLOATS / 32)>>>(b->in, b->out, 5);
    return true;
}

/* Counts the values by class. Most are of one. */
__global__ void tally_globally(const float4 *in, unsigned *counts)
{
    atomicAdd(&counts[(int)in[thread_index()].x % 32 + threadIdx.x % 2], 1);
}

__global__ void tally_by_block(const float4 *in, unsigned *counts)
{
    __shared__ unsigned own[64];
    if (threadIdx.x < 64)
        own[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned i = thread_index(); i < BENCH_FLOATS / 4; i += gridDim.x * blockDim.x)
        atomicAdd(&own[(int)in[i].x % 32 + threadIdx.x % 2], 1);
    __syncthreads();
    if (threadIdx.x < 64 && own[threadIdx.x])
        atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

static bool global_atomics(const bench *b, bool mended)
{
    if (mended)
        tally_by_block<<<16 * b->sm_count, BENCH_THREADS>>>((float4 *)b->in, (unsigned *)b->out);
    else
        tally_globally<<<GRID(BENCH_FLOATS / 4)>>>((float4 *)b->in, (unsigned *)b->out);
    return true;
}

/* The largest value in each block's part. */
template <bool MENDED> __global__ void block_maximum(const int *in, int *out)
{
    __shared__ int most[2];
    int own = 0;
    most[threadIdx.x % 2] = 0;
    __syncthreads();
#pragma unroll 8
    for (int step = 0; step < 64; step++) {
        int x = in[(blockIdx.x * 64 + step) * BENCH_THREADS + threadIdx.x];
        if (MENDED)
            own = max(own, x);
        else
            atomicMax(&most[x & 1], x);
    }
    if (MENDED && own)
        atomicMax(&most[0], own);
    __syncthreads();
    out[blockIdx.x] = max(most[0], most[1]);
}

static bool shared_atomics(const bench *b, bool mended)
{
    (mended ? block_maximum<true>
            : block_maximum<false>)<<<GRID(BENCH_FLOATS / 64)>>>((int *)b->in, (int *)b->out);
    return true;
}

/* An index that is known only at run time keeps the array out of the registers. */
template <bool MENDED> __global__ void smooth(const float *in, float *out, int reach)
{
    float values[32];
    unsigned i = thread_index(), count = gridDim.x * blockDim.x;
#pragma unroll
    for (int slot = 0; slot < 32; slot++)
        values[slot] = in[slot * count + i];
#pragma unroll
    for (int pass = 0; pass < 8; pass++) {
#pragma unroll
        for (int slot = 0; slot < 32; slot++)
            values[slot] += values[(slot + (MENDED ? 3 : reach)) & 31];
    }
#pragma unroll
    for (int slot = 0; slot < 32; slot++)
        out[slot * count + i] = values[slot];
}

static bool local_array(const bench *b, bool mended)
{
    (mended ? smooth<true> : smooth<false>)<<<GRID(BENCH_FLOATS / 32)>>>(b->in, b->out, 3);
    return true;
}

/* Sums of TAPS successive rows of 32 values. The mended kernel makes 32 from one set of loads. */
#define TAPS 32

__global__ void sum_each(const float4 *in, float4 *out)
{
    float4 sum = {};
#pragma unroll
    for (int row = 0; row < TAPS; row++) {
        float4 x = in[thread_index() + row * 8];
        sum = {sum.x + x.x, sum.y + x.y, sum.z + x.z, sum.w + x.w};
    }
    out[thread_index()] = sum;
}

__global__ void moving_sum(const float *in, float *out)
{
    const int width = 32, outputs = 32;
    unsigned first = thread_index() / width * outputs * width + threadIdx.x % width;
    float rows[outputs + TAPS - 1], sum = 0;
#pragma unroll
    for (int row = 0; row < outputs + TAPS - 1; row++)
        rows[row] = in[first + row * width];
#pragma unroll
    for (int row = 0; row < outputs + TAPS - 1; row++) {
        sum += rows[row] - (row >= TAPS ? rows[row - TAPS] : 0);
        if (row >= TAPS - 1)
            out[first + (row - TAPS + 1) * width] = sum;
    }
}

static bool loads_from_l1(const bench *b, bool mended)
{
    const int count = BENCH_FLOATS - 32 * BENCH_THREADS;
    if (mended)
        moving_sum<<<GRID(count / 32)>>>(b->in, b->out);
    else
        sum_each<<<GRID(count / 4)>>>((float4 *)b->in, (float4 *)b->out);
    return true;
}

/* Each value gets the sum of 8 rows of a 4 MB table added. The mended kernel keeps that sum. */
template <int USES> __global__ void add_table(const float4 *in, const float4 *table, float4 *out)
{
    const unsigned width = 1 << 15, count = BENCH_FLOATS / 4 / USES;
    unsigned i = thread_index();
    float4 sum = {};
    for (int row = 0; row < 8; row++) {
        float4 t = table[row * width + i % width];
        sum = {sum.x + t.x, sum.y + t.y, sum.z + t.z, sum.w + t.w};
    }
    for (int use = 0; use < USES; use++) {
        float4 x = in[use * count + i];
        out[use * count + i] = {x.x + sum.x, x.y + sum.y, x.z + sum.z, x.w + sum.w};
    }
}

static bool loads_from_l2(const bench *b, bool mended)
{
    const float4 *in = (float4 *)b->in;
    if (mended)
        add_table<16><<<GRID(BENCH_FLOATS / 64)>>>(in, in, (float4 *)b->out);
    else
        add_table<1><<<GRID(BENCH_FLOATS / 4)>>>(in, in, (float4 *)b->out);
    return true;
}

const cause_case memory_cases[] = {
    {"strided-stores", "uncoalesced", strided_stores},
    {"strided-loads", "uncoalesced", strided_loads},
    {"shared-columns", "bank-conflicts", bank_conflicts},
    {"global-atomics", "atomics", global_atomics},
    {"shared-atomics", "atomics", shared_atomics},
    {"local-array", "local-memory", local_array},
    {"loads-from-l1", "l1", loads_from_l1},
    {"loads-from-l2", "l2", loads_from_l2},
    {},
};
