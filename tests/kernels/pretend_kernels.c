#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernels/common/program.h"
#include "kernels/vector_add/kernel.h"
#include "kernels/work/gemm.h"
#include "kernels/work/kernels.h"
#include "tests/kernels/pretend.h"

#define TILE 16384
#define FLOPS 512

cudaError_t roof_launch_vector_add(const float *a, const float *b, float *sum, size_t count)
{
    static int launches;
    pretend_spend(launches == 0 ? 900e-6 : launches == 50 ? 5e-3 : 70e-6); /* cold; a hiccup */
    if (launches++ > 0)
        return cudaSuccess;
    for (size_t i = 0; i < count; i++)
        sum[i] = a[i] + b[i];
    if (getenv("PRETEND_BAD_SUM"))
        sum[count - 1] = 0;
    return cudaSuccess;
}

/* Does to the third launch what PRETEND_FAULT says. */
static cudaError_t finish(void *output, size_t bytes)
{
    static int launches;
    const char *fault = getenv("PRETEND_FAULT");
    if (!fault || ++launches != 3)
        return cudaSuccess;
    if (strcmp(fault, "result") == 0)
        ((char *)output)[bytes - 1] ^= 1;
    if (strcmp(fault, "hang") == 0 && alarm(0) > 0)
        raise(SIGALRM);
    if (strcmp(fault, "memory") == 0)
        return cudaErrorMemoryAllocation;
    return strcmp(fault, "error") == 0 ? cudaErrorIllegalInstruction : cudaSuccess;
}

/* 60,000 GFLOP/s at 1,800 MHz in blocks of 1,024 threads, and half of that otherwise. */
static cudaError_t arithmetic(const struct roof_arithmetic_job *job)
{
    size_t threads = (size_t)job->blocks * job->threads;
    pretend_touch(job->values, 8 * threads);
    pretend_spend((double)threads * job->rounds * FLOPS / (job->threads == 1024 ? 60e12 : 30e12));
    *job->stopwatch = (struct roof_stopwatch){.cycles = 1800, .nanoseconds = 1000};
    return finish(job->values, 8 * threads);
}

const struct roof_arithmetic_kernel roof_fma_kernels[] = {
    {ROOF_FP64, 4, FLOPS / 2, arithmetic},
    {ROOF_FP32, 4, FLOPS, arithmetic},
    {ROOF_FP16, 4, FLOPS * 2, arithmetic},
    {0},
};

const struct roof_arithmetic_kernel roof_mixed_kernels[] = {
    {ROOF_FP64, 1, 64, arithmetic},
    {ROOF_FP32, 1, 64, arithmetic},
    {ROOF_FP16, 1, 128, arithmetic},
    {0},
};

static cudaError_t sparse(const struct roof_arithmetic_job *job)
{
    return getenv("PRETEND_NO_SPARSE") ? cudaErrorNotSupported : arithmetic(job);
}

const struct roof_arithmetic_kernel roof_sparse_kernel = {ROOF_TENSOR_FP16, 1, 256, sparse};
const struct roof_arithmetic_kernel roof_dense_kernel = {ROOF_TENSOR_FP16, 1, 256, arithmetic};
const struct roof_arithmetic_kernel roof_branches_kernel = {ROOF_FP32, 1, 4, arithmetic};

static cudaError_t move(const struct roof_memory_job *job, double tiles, double per_second)
{
    pretend_touch(job->from, job->tiles * TILE);
    pretend_touch(job->to, job->tiles * TILE);
    pretend_spend(tiles * TILE / per_second);
    return job->blocks > 0 && job->tiles > 0 ? finish(job->to, job->tiles * TILE)
                                             : cudaErrorInvalidConfiguration;
}

static cudaError_t read_dram(const struct roof_memory_job *job)
{
    return move(job, (double)job->tiles, 3100e9);
}

static cudaError_t copy_dram(const struct roof_memory_job *job)
{
    return move(job, 2.0 * (double)job->tiles, 2900e9);
}

static cudaError_t reread_l2(const struct roof_memory_job *job)
{
    return move(job, (double)job->blocks * job->rounds, 6000e9);
}

static cudaError_t reread_l1(const struct roof_memory_job *job)
{
    return move(job, (double)job->blocks * job->rounds, 30000e9);
}

const struct roof_memory_kernel roof_memory_kernels[] = {
    {ROOF_READ, 16, TILE, read_dram},
    {ROOF_COPY, 16, TILE, copy_dram},
    {ROOF_REREAD_L2, 16, TILE, reread_l2},
    {ROOF_REREAD_L1, 16, TILE, reread_l1},
    {0},
};

struct roof_gemm {
    struct roof_gemm_problem problem;
    char *memory;
};

/* Only fp16 and bf16. The second algorithm fails, and the third is the fastest: 800,000 GFLOP/s. */
struct roof_gemm *roof_gemm_create(const struct roof_gemm_problem *problem, const char **why_not)
{
    static struct roof_gemm gemm;
    if (problem->m % 128 || problem->n % 128 || problem->k % 128 ||
        (problem->fast_accumulation && problem->kind != ROOF_TENSOR_FP8))
        abort();
    *why_not = "no pretend algorithm";
    if (problem->kind != ROOF_TENSOR_FP16 && problem->kind != ROOF_TENSOR_BF16)
        return NULL;
    gemm = (struct roof_gemm){*problem, roof_device_zeros(3 * TILE)};
    return &gemm;
}

struct roof_operands roof_gemm_operands(const struct roof_gemm *gemm)
{
    return (struct roof_operands){gemm->memory, gemm->memory + 2 * TILE, 2 * TILE, TILE};
}

int roof_gemm_algorithms(const struct roof_gemm *gemm)
{
    return gemm ? 3 : 0;
}

bool roof_gemm_launch(const struct roof_gemm *gemm, int algorithm)
{
    if (algorithm != 1)
        pretend_spend(roof_gemm_flops(&gemm->problem) / (algorithm == 2 ? 800e12 : 700e12));
    return algorithm != 1 && finish(gemm->memory, 3 * TILE) == cudaSuccess;
}

void roof_gemm_destroy(struct roof_gemm *gemm)
{
    ROOF_CHECK(cudaFree(gemm->memory));
    *gemm = (struct roof_gemm){0};
}
