/*
 * The counts must be exact. Operations therefore name their rounding, which keeps the compiler from
 * fusing them; operands come from memory, so that nothing folds; and all else is integer work.
 */
#include "kernels/work/kernels.h"
#include "roofline/model/ceilings.h"

namespace
{

/* Each precision keeps its values as bits. */
struct fp64 {
    using bits = unsigned long long;
    static constexpr int work = ROOF_FP64, lanes = 1;
    static constexpr bits half = 0x3fe0000000000000;
    static __device__ void fma(bits &x, bits factor, bits y)
    {
        asm volatile("fma.rn.f64 %0, %0, %1, %2;" : "+l"(x) : "l"(factor), "l"(y));
    }
    static __device__ void add_and_multiply(bits &x, bits y)
    {
        asm volatile("add.rn.f64 %0, %0, %1; mul.rn.f64 %0, %0, %0;" : "+l"(x) : "l"(y));
    }
};

struct fp32 {
    using bits = unsigned;
    static constexpr int work = ROOF_FP32, lanes = 1;
    static constexpr bits half = 0x3f000000;
    static __device__ void fma(bits &x, bits factor, bits y)
    {
        asm volatile("fma.rn.f32 %0, %0, %1, %2;" : "+r"(x) : "r"(factor), "r"(y));
    }
    static __device__ void add_and_multiply(bits &x, bits y)
    {
        asm volatile("add.rn.f32 %0, %0, %1; mul.rn.f32 %0, %0, %0;" : "+r"(x) : "r"(y));
    }
};

struct fp16 {
    using bits = unsigned;
    static constexpr int work = ROOF_FP16, lanes = 2;
    static constexpr bits half = 0x38003800;
    static __device__ void fma([[maybe_unused]] bits &x, [[maybe_unused]] bits factor,
                               [[maybe_unused]] bits y)
    {
#if __CUDA_ARCH__ >= 530
        asm volatile("fma.rn.f16x2 %0, %0, %1, %2;" : "+r"(x) : "r"(factor), "r"(y));
#else
        __trap();
#endif
    }
    /* The assembler may turn a half add or multiply into an FMA, which would count twice. */
    static __device__ void add_and_multiply(bits &x, bits y)
    {
        fma(x, x, y);
    }
};

/* Each form reads two registers at most, so that the register banks keep up. */
enum form {
    SQUARE, /* x * x + y */
    HALVE,  /* x * 0.5 + y */
    MIXED,  /* SQUARE, then an add and a multiply */
};

__device__ roof_stopwatch read_clocks()
{
    roof_stopwatch now;
    asm volatile("mov.u64 %0, %%clock64; mov.u64 %1, %%globaltimer;"
                 : "=l"(now.cycles), "=l"(now.nanoseconds)::"memory");
    return now;
}

template <typename Type, int Chains, int Steps, form Form>
__global__ void __launch_bounds__(1024)
    arithmetic(typename Type::bits *values, int rounds, roof_stopwatch *stopwatch)
{
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    typename Type::bits y = values[thread], x[Chains];
#pragma unroll
    for (int chain = 0; chain < Chains; chain++)
        x[chain] = y << chain;

    roof_stopwatch start = read_clocks();
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int step = 0; step < Steps; step++) {
            auto &link = x[step % Chains];
            Type::fma(link, Form == HALVE ? Type::half : link, y);
            if constexpr (Form == MIXED)
                Type::add_and_multiply(link, y);
        }
    }
    roof_stopwatch end = read_clocks();

#pragma unroll
    for (int chain = 0; chain < Chains; chain++)
        y += x[chain];
    values[thread] = y;
    if (thread == 0)
        *stopwatch = {end.cycles - start.cycles, end.nanoseconds - start.nanoseconds};
}

template <typename Type, int Chains, int Steps, form Form>
cudaError_t launch(const roof_arithmetic_job *job)
{
    arithmetic<Type, Chains, Steps, Form><<<job->blocks, job->threads>>>(
        static_cast<typename Type::bits *>(job->values), job->rounds, job->stopwatch);
    return cudaGetLastError();
}

template <typename Type, int Chains, int Steps, form Form> constexpr roof_arithmetic_kernel entry()
{
    return {Type::work, Chains, Steps * Type::lanes * (Form == MIXED ? 4 : 2),
            launch<Type, Chains, Steps, Form>};
}

} // namespace

/* A longer loop spends less on its branch, and a shorter one fits a smaller instruction cache. */
const roof_arithmetic_kernel roof_fma_kernels[] = {
    entry<fp64, 4, 128, HALVE>(), entry<fp64, 8, 512, SQUARE>(), entry<fp32, 4, 256, HALVE>(),
    entry<fp32, 8, 512, HALVE>(), entry<fp32, 8, 256, SQUARE>(), entry<fp32, 4, 1024, SQUARE>(),
    entry<fp16, 8, 256, HALVE>(), entry<fp16, 4, 512, SQUARE>(), {},
};

const roof_arithmetic_kernel roof_mixed_kernels[] = {
    entry<fp64, 4, 16, MIXED>(),
    entry<fp32, 4, 16, MIXED>(),
    entry<fp16, 4, 16, MIXED>(),
    {},
};
