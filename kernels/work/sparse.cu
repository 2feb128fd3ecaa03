// 2:4 sparse products of zeros on the tensor cores.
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
    unsigned zeros = __float_as_uint(own->x), first_two_of_four = 0x44444444;
    float sums[4] = {};
    for (int round = 0; round < rounds; round++)
        asm volatile(MMA_SPARSE ".sync.aligned.m16n8k32.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, "
                                "{%4,%4,%4,%4}, {%4,%4,%4,%4}, {%0,%1,%2,%3}, %5, 0;"
                     : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                     : "r"(zeros), "r"(first_two_of_four));
    *own = make_float2(sums[0], sums[2]);
#endif
}

static cudaError_t launch(const roof_arithmetic_job *job)
{
    cudaFuncAttributes attributes;
    cudaError_t error = cudaFuncGetAttributes(&attributes, sparse_products);
    if (error != cudaSuccess)
        return error;
    if (attributes.ptxVersion < 80)
        return cudaErrorNotSupported;
    sparse_products<<<job->blocks, job->threads>>>(static_cast<float2 *>(job->values), job->rounds);
    return cudaGetLastError();
}

const roof_arithmetic_kernel roof_sparse_kernel = {ROOF_TENSOR_FP16, 1, 2 * 16 * 8 * 32 / 32,
                                                   launch};
