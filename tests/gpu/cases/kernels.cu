#include "tests/gpu/cases/kernels.h"

#include <cstdio>
#include <utility>

static __device__ __forceinline__ void add_ones(float *values, int count, int rounds)
{
    /* Unrolling would divide, which takes floating-point instructions. */
#pragma unroll 1
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        float value = values[i];
        for (int round = 0; round < rounds; round++)
            value = __fadd_rn(value, 1);
        values[i] = value;
    }
}

__global__ void count_up(float *values, int count, int rounds)
{
    add_ones(values, count, rounds);
}

__global__ void count_up_aloud(float *values, int count, int rounds)
{
    if (blockIdx.x == 0 && threadIdx.x == 0)
        printf("hello from the GPU\n");
    add_ones(values, count, rounds);
}

__global__ void count_up_through(float *const *where, int count, int rounds)
{
    add_ones(*where, count, rounds);
}

__global__ void count_up_by(float *values, int count, const int *rounds)
{
    add_ones(values, count, *rounds);
}

__global__ void count_up_by_cluster(float *values, int count, int rounds)
{
#if __CUDA_ARCH__ >= 900
    rounds *= __clusterSizeInBlocks();
#endif
    add_ones(values, count, rounds);
}

static __device__ int noted;

__global__ void count_up_and_note(float *values, int count, int rounds)
{
    if (blockIdx.x == 0 && threadIdx.x == 0)
        noted++;
    add_ones(values, count, rounds);
}

int launches_seen(void)
{
    int launches = -1;
    cudaMemcpyFromSymbol(&launches, noted, sizeof launches);
    return launches;
}

#if CUDART_VERSION >= 12040
__global__ void loop_until(const float *values, int rounds, unsigned long long condition)
{
    cudaGraphSetConditional(condition, static_cast<int>(*values) % rounds != 0);
}
#endif

template <int INDEX> __global__ void variant(float *values, int count, int rounds)
{
    add_ones(values, count, rounds);
}

template <int... INDEX> static const void *pick(int index, std::integer_sequence<int, INDEX...>)
{
    const void *const kernels[] = {reinterpret_cast<const void *>(variant<INDEX>)...};
    return kernels[index];
}

const void *count_up_variant(int index)
{
    return pick(index, std::make_integer_sequence<int, VARIANTS>());
}

__global__ void wait_for_flag(const volatile int *flag, int awaited, int *seen)
{
    const long long start = clock64(), most_cycles = 4000000000LL;
    while (clock64() - start < most_cycles) {
        if (*flag == awaited) {
            ++*seen;
            return;
        }
    }
}

__global__ void set_flag(volatile int *flag, int value)
{
    *flag = value;
}

__global__ void give_up(void)
{
    __trap();
}
