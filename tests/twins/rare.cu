// Instructions that a sample of the libraries may lack. These kernels are never run.
#include <cuda.h>

#define KERNEL extern "C" __global__ void

#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1205
#define SPARSE "mma.sp::ordered_metadata"
#else
#define SPARSE "mma.sp"
#endif

KERNEL texture_and_table(float *out, cudaTextureObject_t texture, int choice)
{
    float x = tex1Dfetch<float>(texture, threadIdx.x);
#define CASE(n)                                                                                    \
    case n:                                                                                        \
        x = __fmaf_rn(x, out[n], n);                                                               \
        out[2 * n] = x;                                                                            \
        break;
    switch (choice + threadIdx.x) {
        CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8) CASE(9) CASE(10) CASE(11)
    }
    atomicAdd(out, x);
}

#if __CUDA_ARCH__ >= 800
KERNEL sparse(float *c, const unsigned *a)
{
    asm volatile(SPARSE
                 ".sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5},"
                 "{%5, %4}, {%0, %1, %2, %3}, %4, 0;"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]));
}
#endif

#if __CUDA_ARCH__ >= 900
KERNEL tiles(const __grid_constant__ CUtensorMap map, void *data, int x, int y)
{
    asm volatile(
        "cp.async.bulk.tensor.5d.global.shared::cta.bulk_group [%0, {%1, %2, 3, 4, 5}], [%1];"
        "cp.reduce.async.bulk.tensor.1d.global.shared::cta.add.bulk_group [%0, {%2}], [%1];"
        "cp.async.bulk.global.shared::cta.bulk_group [%3], [%1], 4096;" ::"l"(&map),
        "r"(x), "r"(y), "l"(data));
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM100_ALL
KERNEL described(unsigned out, unsigned long long a, unsigned types, unsigned long long *pairs)
{
    asm volatile(
        "tcgen05.mma.cta_group::1.kind::tf32 [%0], %1, %1, %2, 1;"
        "tcgen05.mma.cta_group::1.kind::i8 [%0], %1, %1, %2, 1;"
        "tcgen05.mma.cta_group::1.kind::f8f6f4 [%0], %1, %1, %2, 1;"
        "tcgen05.mma.cta_group::1.kind::mxf4.block_scale [%0], %1, %1, %2, [%0], [%0], 1;" ::"r"(
            out),
        "l"(a), "r"(types));
    asm volatile("fma.rn.f32x2 %0, %0, %1, %1; add.rn.f32x2 %1, %0, %1; mul.rn.f32x2 %0, %0, %1;"
                 : "+l"(pairs[0]), "+l"(pairs[threadIdx.x]));
}
#endif
