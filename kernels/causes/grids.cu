/* Kernels that the shape of their launch holds back. */
#include "kernels/causes/cases.h"

__global__ void scale(const float4 *in, float4 *out, unsigned count)
{
    for (unsigned i = thread_index(); i < count; i += gridDim.x * blockDim.x) {
        float4 x = in[i];
        out[i] = {2 * x.x, 2 * x.y, 2 * x.z, 2 * x.w};
    }
}

static const unsigned vectors = BENCH_FLOATS / 4;

static bool few_blocks(const bench *b, bool mended)
{
    scale<<<mended ? vectors / BENCH_THREADS : b->sm_count / 8 + 1, 1024 / (mended ? 4 : 1)>>>(
        (float4 *)b->in, (float4 *)b->out, vectors);
    return true;
}

/* Every SM has a block, but one of only two warps. */
static bool few_threads(const bench *b, bool mended)
{
    scale<<<mended ? vectors / 128 : b->sm_count, mended ? 128 : 64>>>((float4 *)b->in,
                                                                       (float4 *)b->out, vectors);
    return true;
}

/* Each block asks for so much shared memory that no second one fits beside it. */
static bool much_shared_memory(const bench *b, bool mended)
{
    cudaFuncSetAttribute(scale, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         b->shared_bytes_of_block);
    scale<<<vectors / 128 / 4, 128, mended ? 0 : b->shared_bytes_of_block>>>(
        (float4 *)b->in, (float4 *)b->out, vectors);
    return true;
}

static bool many_launches(const bench *b, bool mended)
{
    const unsigned launches = mended ? 1 : 512, count = vectors / 2 / launches;
    for (unsigned i = 0; i < launches; i++)
        scale<<<count / BENCH_THREADS, BENCH_THREADS>>>((float4 *)b->in + i * count,
                                                        (float4 *)b->out + i * count, count);
    return true;
}

__global__ void work_in_rounds(const float *in, float *out, int rounds, int rounds_of_first)
{
    float x = in[thread_index()];
    for (int round = blockIdx.x ? rounds : rounds_of_first; round > 0; round--)
        x = churn<64>(x, in[0]);
    out[thread_index()] = x;
}

/* One block more than there are SMs. The mended launch has the same work in many small blocks. */
static bool last_wave(const bench *b, bool mended)
{
    int parts = mended ? 32 : 1;
    work_in_rounds<<<(b->sm_count + 1) * parts, 1024>>>(b->in, b->out, 256 / parts, 256 / parts);
    return true;
}

static bool one_long_block(const bench *b, bool mended)
{
    work_in_rounds<<<64 * b->sm_count, BENCH_THREADS>>>(b->in, b->out, 8, mended ? 8 : 2048);
    return true;
}

const cause_case grid_cases[] = {
    {"few-blocks", "small-grid", few_blocks},
    {"few-threads", "small-grid", few_threads},
    {"much-shared-memory", "occupancy", much_shared_memory},
    {"last-wave", "tail", last_wave},
    {"one-long-block", "tail", one_long_block},
    {"many-launches", "launch", many_launches},
    {},
};
