// Kernels with what could trouble a twin. tests/twins checks their twins' code for each
// architecture, and tests/gpu/twins runs them. Operations name their rounding, so that none is
// fused.
#include <cassert>
#include <cstdio>

#include <cooperative_groups.h>

#define KERNEL extern "C" __global__ void
#define I (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL add(const float *in, float *out, int count)
{
    if (I < count)
        out[I] = __fadd_rn(in[I], in[I + count]);
}

// Each thread has its own number of rounds and its own way out, and the rest meet at barriers.
KERNEL diverge(const unsigned *in, float *out, int)
{
    __shared__ float met[256];
    unsigned word = in[I];
    float x = word;
    met[threadIdx.x] = 0;
    if (word % 5 == 0)
        return;
    for (unsigned round = 0; round < word % 23; round++) {
        if (word >> round & 1)
            x = __fmaf_rn(x, 0.5f, 3);
        else if (round == word % 19)
            return;
    }
    if (word % 7 == 0) {
        for (unsigned round = 0; round < word % 4; round++) {
            out[I] = x = __fmul_rn(x, 1.5f);
            if (in[I + round] % 3 == 0)
                return;
        }
        return;
    }
    met[threadIdx.x] = x;
    __syncthreads();
    if (word % 11 == 0)
        return;
    __syncthreads();
    out[I] = __fadd_rn(x, met[threadIdx.x ^ 37]);
}

// The threads that stay count on being together.
KERNEL leave_early(const float *in, float *out, int count)
{
    __shared__ float met[256];
    if (threadIdx.x >= count)
        return;
    met[threadIdx.x] = __fmul_rn(in[I], 3);
    __syncthreads();
    out[I] = met[count - 1 - threadIdx.x] + __popc(__activemask());
}

KERNEL use_stack(const unsigned *in, float *out, int count)
{
    float frame[40];
    for (int i = 0; i < count; i++)
        frame[i] = in[I + i * 65536];
    out[I] = __fadd_rn(frame[in[I] % count], frame[in[I + 65536] % count]);
}

// With 1024 threads, it has all the registers that a thread can have.
extern "C" __global__ __launch_bounds__(1024) void crowded(const float *in, float *out, int count)
{
    float x[64];
#pragma unroll
    for (int i = 0; i < 64; i++)
        x[i] = in[I + i * 65536];
    for (int round = 0; round < count; round++) {
#pragma unroll
        for (int i = 0; i < 64; i++)
            x[i] = __fmaf_rn(x[i], 0.25f, x[(i + 1) % 64]);
    }
#pragma unroll
    for (int i = 0; i < 64; i++)
        out[I + i * 65536] = x[i];
}

// It reads one sector in each `count`, and adds to one in two of its first 512.
KERNEL scatter(const unsigned *in, unsigned *out, int count)
{
    atomicAdd(out + I % 256 * 16, in[I * 8 * count]);
}

__constant__ float scale[4];
__device__ unsigned calls;
__managed__ unsigned shared_with_host;

KERNEL use_variables(const float *in, float *out, int)
{
    out[I] = __fmul_rn(in[I], scale[I % 4]) + sinf(1e30f * scale[0]);
    if (I == 0)
        out[0] = ++calls + shared_with_host++;
}

KERNEL print(const float *in, float *out, int count)
{
    assert(count >= 0);
    out[I] = __fmul_rn(in[I], 2);
    if (I < count)
        printf("printed %d\n", count);
    out[I + 65536] = in[I + 65536];
}

__device__ __noinline__ float once(float x)
{
    return __fadd_rn(x, 1);
}

__device__ __noinline__ float twice(float x)
{
    return __fmaf_rn(x, x, 1);
}

__device__ float (*functions[])(float) = {once, twice};

KERNEL call(const float *in, float *out, int)
{
    out[I] = functions[I % 2](once(in[I]));
}

KERNEL cooperate(const float *in, float *out, int count)
{
    out[I] = __fadd_rn(in[I], 1);
    cooperative_groups::this_grid().sync();
    out[I + count] = out[count - 1 - I];
}

// With a count of 1 it waits for a launch with 2, and with 0 for nothing.
KERNEL meet(const float *in, volatile float *out, int count)
{
    while (count == 1 && out[1] == 0)
        continue;
    out[count == 2] = __fadd_rn(in[0], 1);
}

// Each thread does 2 FLOPs in fp64, 2 in fp32 and 4 in fp16, and its share of a 16x8x8 product.
KERNEL mix(const unsigned *in, float *out, int)
{
    unsigned a = in[I] & 0x33ff33ff, half;
    float sums[4] = {__fmaf_rn(a, 3, 1), float(__fma_rn(a, a, 1))};
    asm("fma.rn.f16x2 %0, %1, %1, %1;" : "=r"(half) : "r"(a));
#if __CUDA_ARCH__ >= 750
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%4},"
        "{%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a), "r"(half));
#endif
    reinterpret_cast<float4 *>(out)[I] = {sums[0], sums[1], sums[2], sums[3] ? sums[3] : half};
}

// In a cluster, each block reads the shared memory of its neighbour.
KERNEL in_cluster(const float *in, float *out, int count)
{
    extern __shared__ float large[];
    float *mine = large + count - 1 - threadIdx.x;
    *mine = __fadd_rn(in[I], 1);
#if __CUDA_ARCH__ >= 900
    auto cluster = cooperative_groups::this_cluster();
    cluster.sync();
    out[I] = *cluster.map_shared_rank(mine, cluster.num_blocks() - 1 - cluster.block_rank());
    cluster.sync();
#else
    out[I] = *mine;
#endif
}
