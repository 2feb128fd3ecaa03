// Kernels for test_cubin. They are compiled for several architectures, and never run.
#include <cassert>
#include <cstdio>

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;

#define KERNEL extern "C" __global__ void
#define I threadIdx.x
#define RELEASE (__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__)

#if RELEASE >= 1205
#define SPARSE "mma.sp::ordered_metadata"
#else
#define SPARSE "mma.sp"
#endif

KERNEL plain(float *out, const float *in, int count)
{
    for (int i = I; i < count; i += blockDim.x)
        out[i] = in[i] * 2 + out[i];
}

KERNEL read_only_loads(float4 *__restrict__ out, const float4 *__restrict__ in)
{
    float4 value = __ldg(in + I);
    value.x += __ldcs(in + I + 32).y;
    out[I] = value;
}

KERNEL volatile_load(volatile int *flag)
{
    while (!*flag)
        continue;
}

KERNEL generic_volatile_load(volatile int **flag)
{
    __shared__ volatile int near;
    near = 1;
    volatile int *either = I ? *flag : &near;
    while (!*either)
        continue;
}

#define SPIN_ON(instruction)                                                                       \
    for (int seen = 0; !seen;)                                                                     \
    asm volatile(instruction " %0, [%1];" : "=r"(seen) : "l"(flag) : "memory")

KERNEL acquiring_load(int *flag)
{
    SPIN_ON("ld.acquire.gpu.global.b32");
}

KERNEL system_load(int *flag)
{
    SPIN_ON("ld.relaxed.sys.global.b32");
}

KERNEL relaxed(int *flag)
{
    SPIN_ON("ld.relaxed.gpu.global.b32");
}

KERNEL atomic_lock(int *lock)
{
    while (atomicCAS(lock, 0, 1))
        continue;
}

KERNEL atomic_read(int *counter)
{
    while (atomicAdd(counter, 0) < 8)
        continue;
}

KERNEL atomic_float_read(float *sum)
{
    while (atomicAdd(sum + I, 1.0F) < 8)
        continue;
}

KERNEL surface_load(cudaSurfaceObject_t flags, int *seen)
{
    *seen = surf2Dread<int>(flags, 0, 0);
}

KERNEL asynchronous_copies(int *in, unsigned tile, unsigned barrier)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;\n"
                 "cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(tile),
                 "l"(in)
                 : "memory");
#endif
#if __CUDA_ARCH__ >= 900
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 16, [%2];\n"
        "cp.async.bulk.global.shared::cta.bulk_group [%1], [%0], 16;" ::"r"(tile),
        "l"(in), "r"(barrier)
        : "memory");
#endif
}

#if __CUDA_ARCH__ >= 900 && RELEASE >= 1201
KERNEL multicast_load(int *flag)
{
    SPIN_ON("multimem.ld_reduce.relaxed.sys.global.add.u32");
}

KERNEL multicast_float_load(float *flag)
{
    SPIN_ON("multimem.ld_reduce.relaxed.sys.global.add.f16x2");
}
#endif

#if __CUDA_ARCH__ >= 1000 && RELEASE >= 1209
#define LOAD_256(instruction)                                                                      \
    size_t a, b, c, d;                                                                             \
    asm volatile(instruction ".v4.b64 {%0,%1,%2,%3}, [%4];"                                        \
                 : "=l"(a), "=l"(b), "=l"(c), "=l"(d)                                              \
                 : "l"(words));                                                                    \
    words[I] = a + b + c + d

KERNEL wide_plain_load(size_t *words)
{
    LOAD_256("ld.global");
}

KERNEL wide_relaxed_load(size_t *words)
{
    LOAD_256("ld.relaxed.sys.global");
}
#endif

KERNEL atomic_sum(float *sum, int *count, const float *in)
{
    atomicAdd(sum, in[I]);
    atomicAdd(count + I, 1);
}

KERNEL shared_atomic(int *out)
{
    __shared__ int next;
    out[atomicAdd(&next, out[I])] = 1;
}

KERNEL prints(int value)
{
    printf("%d\n", value);
}

KERNEL allocates(void **out)
{
    *out = malloc(8);
}

KERNEL asserts(const int *in)
{
    assert(in[I] > 0);
}

static __device__ __noinline__ void wait_for(volatile int *flag)
{
    while (!*flag)
        continue;
}

KERNEL polls_in_a_call(int *flag)
{
    wait_for(flag);
    wait_for(flag + 1);
}

KERNEL half_add(__half2 *values)
{
    values[I] = __hadd2(values[I], values[I + 32]);
}

KERNEL half_fma(__half2 *values)
{
    values[I] = __hfma2(values[I], values[I + 32], values[I + 64]);
}

KERNEL half_storage(__half *values)
{
    values[I] = __float2half(__half2float(values[I]) * 1.7F + __half2float(values[I + 32]));
}

// The compiler loads such constants with HFMA2, and adds integers with codes that older
// chips have for half and tensor instructions.
KERNEL constants(float *values, int *indexes, int count)
{
    for (int i = I; i < count; i += 96) {
        values[i] = expf(values[i]) + sinf(values[i + 7]) / 3;
        indexes[i] = indexes[i + 1] + 12345;
    }
}

template <typename In, typename Out, int M, int N, int K, typename Stored = In>
static __device__ void multiply(Out *out, const Stored *in)
{
    wmma::fragment<wmma::matrix_a, M, N, K, In, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, M, N, K, In, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, M, N, K, Out> c;
    wmma::load_matrix_sync(a, in, 16);
    wmma::load_matrix_sync(b, in + 256, 16);
    wmma::load_matrix_sync(c, out, 16, wmma::mem_row_major);
    wmma::mma_sync(c, a, b, c);
    wmma::store_matrix_sync(out, c, 16, wmma::mem_row_major);
}

KERNEL tensor_fp16(float *out, const __half *in)
{
    multiply<__half, float, 16, 16, 16>(out, in);
}

KERNEL tensor_fp16_sums(__half *out, const __half *in)
{
    multiply<__half, __half, 16, 16, 16>(out, in);
}

KERNEL fp16_sums_and_int8(__half *out, const __half *in, int *whole, const signed char *bytes)
{
    multiply<__half, __half, 16, 16, 16>(out, in);
    multiply<signed char, int, 16, 16, 16>(whole, bytes);
}

KERNEL mixed_accumulators(float *out, __half *narrow, const __half *in)
{
    multiply<__half, float, 16, 16, 16>(out, in);
    multiply<__half, __half, 16, 16, 16>(narrow, in);
}

KERNEL tensor_int8(int *out, const signed char *in)
{
    multiply<signed char, int, 16, 16, 16>(out, in);
}

KERNEL mixed_fp16_int8(float *out, const __half *in, int *whole, const signed char *bytes)
{
    multiply<__half, float, 16, 16, 16>(out, in);
    multiply<signed char, int, 16, 16, 16>(whole, bytes);
}

#if __CUDA_ARCH__ >= 800
KERNEL tensor_bf16(float *out, const __nv_bfloat16 *in)
{
    multiply<__nv_bfloat16, float, 16, 16, 16>(out, in);
}

KERNEL tensor_tf32(float *out, const float *in)
{
    multiply<wmma::precision::tf32, float, 16, 16, 8>(out, in);
}

KERNEL tensor_fp64(double *out, const double *in)
{
    multiply<double, double, 8, 8, 4>(out, in);
}

KERNEL mixed_fp16_bf16(float *out, const __half *in, const __nv_bfloat16 *other)
{
    multiply<__half, float, 16, 16, 16>(out, in);
    multiply<__nv_bfloat16, float, 16, 16, 16>(out + 256, other);
}

KERNEL mixed_bf16_tf32(float *out, const __nv_bfloat16 *in, const float *other)
{
    multiply<__nv_bfloat16, float, 16, 16, 16>(out, in);
    multiply<wmma::precision::tf32, float, 16, 16, 8>(out + 256, other);
}

// One instruction on four sums, whose further operands are `operands`.
#define MMA(instruction, operands)                                                                 \
    asm volatile(instruction " {%0,%1,%2,%3}, " operands ";"                                       \
                 : "+r"(c[I]), "+r"(c[I + 32]), "+r"(c[I + 64]), "+r"(c[I + 96])                   \
                 : "r"(a[I]), "r"(a[I + 32]))

KERNEL sparse_bf16(unsigned *c, const unsigned *a)
{
    MMA(SPARSE ".sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32",
        "{%4,%5}, {%4,%5}, {%0,%1,%2,%3}, %4, 0");
}

KERNEL sparse_int8(unsigned *c, const unsigned *a)
{
    MMA(SPARSE ".sync.aligned.m16n8k32.row.col.s32.s8.s8.s32",
        "{%4,%5}, {%4,%5}, {%0,%1,%2,%3}, %4, 0");
}

KERNEL mixed_dense_sparse(float *c, const unsigned *a)
{
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%4,%5}, "
                 "{%4,%5}, {%0,%1,%2,%3};\n" SPARSE
                 ".sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, "
                 "{%4,%5}, {%0,%1,%2,%3}, %4, 0;"
                 : "+f"(c[I]), "+f"(c[I + 32]), "+f"(c[I + 64]), "+f"(c[I + 96])
                 : "r"(a[I]), "r"(a[I + 32]));
}
#endif

#if __CUDA_ARCH__ >= 890 && RELEASE >= 1204
KERNEL tensor_fp8(float *c, const unsigned *a)
{
    asm volatile("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 {%0,%1,%2,%3}, "
                 "{%4,%5,%4,%5}, {%4,%5}, {%0,%1,%2,%3};"
                 : "+f"(c[I]), "+f"(c[I + 32]), "+f"(c[I + 64]), "+f"(c[I + 96])
                 : "r"(a[I]), "r"(a[I + 32]));
}
#endif

#if __CUDA_ARCH__ >= 900
KERNEL stores_a_tile(const void *map, unsigned tile)
{
    asm volatile(
        "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {0}], [%1];" ::"l"(map),
        "r"(tile)
        : "memory");
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define WGMMA(shape_and_types, last_operands)                                                      \
    asm volatile("wgmma.fence.sync.aligned;\n"                                                     \
                 "wgmma.mma_async.sync.aligned." shape_and_types                                   \
                 " {%0,%1,%2,%3}, %4, %5, 1, 1, 1" last_operands ";\n"                             \
                 "wgmma.commit_group.sync.aligned;\n"                                              \
                 "wgmma.wait_group.sync.aligned 0;"                                                \
                 : "+f"(c[I]), "+f"(c[I + 128]), "+f"(c[I + 256]), "+f"(c[I + 384])                \
                 : "l"(a), "l"(b))

KERNEL warpgroup_bf16(float *c, size_t a, size_t b)
{
    WGMMA("m64n8k16.f32.bf16.bf16", ", 0, 0");
    WGMMA("m64n8k16.f32.bf16.bf16", ", 1, 1");
}

KERNEL warpgroup_fp8(float *c, size_t a, size_t b)
{
    WGMMA("m64n8k32.f32.e4m3.e4m3", "");
}

KERNEL warpgroup_sparse(float *c, size_t a, size_t b, unsigned pattern)
{
    asm volatile("wgmma.fence.sync.aligned;\n"
                 "wgmma.mma_async.sp.sync.aligned.m64n8k32.f32.bf16.bf16 {%0,%1,%2,%3}, %4, %5, "
                 "%6, 0, 1, 1, 1, 0, 0;\n"
                 "wgmma.commit_group.sync.aligned;\n"
                 "wgmma.wait_group.sync.aligned 0;"
                 : "+f"(c[I]), "+f"(c[I + 128]), "+f"(c[I + 256]), "+f"(c[I + 384])
                 : "l"(a), "l"(b), "r"(pattern));
}

KERNEL warpgroup_fp16_bf16(float *c, size_t a, size_t b)
{
    WGMMA("m64n8k16.f32.bf16.bf16", ", 0, 0");
    WGMMA("m64n8k16.f32.f16.f16", ", 0, 0");
}

KERNEL warpgroup_bf16_tf32(float *c, size_t a, size_t b)
{
    WGMMA("m64n8k16.f32.bf16.bf16", ", 0, 0");
    WGMMA("m64n8k8.f32.tf32.tf32", "");
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM100_ALL
KERNEL tensor_memory(unsigned out, size_t a, size_t b, unsigned types)
{
    asm volatile("tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %2, %3, 1;" ::"r"(out), "l"(a),
                 "l"(b), "r"(types));
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM120_ALL
KERNEL block_scaled_fp8(unsigned *c, const unsigned *a)
{
    MMA("mma.sync.aligned.m16n8k32.row.col.kind::mxf8f6f4.block_scale.scale_vec::1X.f32.e4m3.e4m3."
        "f32.ue8m0",
        "{%4,%5,%4,%5}, {%4,%5}, {%0,%1,%2,%3}, %4, {0, 0}, %5, {0, 0}");
}

KERNEL tensor_fp4(float *c, const unsigned *a)
{
    asm volatile("mma.sync.aligned.m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0 "
                 "{%0,%1,%2,%3}, {%4,%5,%4,%5}, {%4,%5}, {%0,%1,%2,%3}, %4, {0, 0}, %5, {0, 0};"
                 : "+f"(c[I]), "+f"(c[I + 32]), "+f"(c[I + 64]), "+f"(c[I + 96])
                 : "r"(a[I]), "r"(a[I + 32]));
}
#endif

KERNEL no_parameters()
{
}

struct alignas(16) Wide {
    char bytes[48];
};

KERNEL padded(char first, double *out, short third, Wide wide, int last)
{
    *out = first + third + wide.bytes[5] + last;
}

#if RELEASE >= 1201
struct Huge {
    int words[5000];
};

KERNEL huge(int *out, Huge values, int index)
{
    *out = values.words[4999] + index;
}
#endif
