// Small products on the tensor cores, dense and 2:4 sparse, that need no library.
#include <mma.h>

#include "kernels/work/kernels.h"
#include "roofline/model/ceilings.h"

#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1205
#define MMA_SPARSE "mma.sp::ordered_metadata"
#else
#define MMA_SPARSE "mma.sp"
#endif

// In each round, each warp multiplies 16 x 32 by 32 x 8.
static __global__ void sparse_products(float2 *values, int rounds)
{
#if __CUDA_ARCH__ >= 800
    float2 *own = values + (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    unsigned halves = __float_as_uint(own->x), first_two_of_four = 0x44444444;
    float sums[4] = {};
    for (int round = 0; round < rounds; round++)
        asm volatile(MMA_SPARSE ".sync.aligned.m16n8k32.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, "
                                "{%4,%4,%4,%4}, {%4,%4,%4,%4}, {%0,%1,%2,%3}, %5, 0;"
                     : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                     : "r"(halves), "r"(first_two_of_four));
    *own = make_float2(sums[0], sums[2]);
#endif
}

// In each round, each warp multiplies 16 x 16 by 16 x 16.
static __global__ void dense_products(float2 *values, int rounds)
{
#if __CUDA_ARCH__ >= 700
    using namespace nvcuda::wmma;
    __shared__ __align__(32) uint4 operand[32];
    float2 *own = values + (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    unsigned x = __float_as_uint(own->x), y = __float_as_uint(own->y);
    if (threadIdx.x < 32)
        operand[threadIdx.x] = {x, y, y, x};
    __syncthreads();
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> sums;
    load_matrix_sync(a, reinterpret_cast<half *>(operand), 16);
    load_matrix_sync(b, reinterpret_cast<half *>(operand), 16);
    fill_fragment(sums, 0);
    for (int round = 0; round < rounds; round++)
        mma_sync(sums, a, b, sums);
    for (int i = 0; i < sums.num_elements; i++)
        x = 31 * x + __float_as_uint(sums.x[i]);
    own->x = __uint_as_float(x);
#endif
}

template <void (*Kernel)(float2 *, int), int Since>
static cudaError_t launch(const roof_arithmetic_job *job)
{
    cudaFuncAttributes attributes;
    cudaError_t error = cudaFuncGetAttributes(&attributes, Kernel);
    if (error != cudaSuccess)
        return error;
    if (attributes.ptxVersion < Since)
        return cudaErrorNotSupported;
    Kernel<<<job->blocks, job->threads>>>(static_cast<float2 *>(job->values), job->rounds);
    return cudaGetLastError();
}

const roof_arithmetic_kernel roof_sparse_kernel = {ROOF_TENSOR_FP16, 1, 2 * 16 * 8 * 32 / 32,
                                                   launch<sparse_products, 80>};
const roof_arithmetic_kernel roof_dense_kernel = {ROOF_TENSOR_FP16, 1, 2 * 16 * 16 * 16 / 32,
                                                  launch<dense_products, 70>};
