// What added code could most easily disturb: divergence, barriers, shuffles and each kind of
// memory.
#include "kernels/work/kernels.h"
#include "roofline/model/ceilings.h"

namespace
{

constexpr unsigned most_threads = 1024;

__constant__ unsigned salts[4] = {3, 0x9e3779b9, 0x85ebca6b, 0xc2b2ae35};
__device__ unsigned factors[4] = {0x01000193, 0x27d4eb2f, 0x165667b1, 0x5bd1e995};

/* A number from 1 to 2. */
__device__ float fraction(unsigned bits)
{
    return __uint_as_float(0x3f800000 | bits >> 9);
}

/*
 * In each round, a thread makes an add and 0 to 3 multiply-adds: 4 FLOPs on average. Only a loop
 * keeps the compiler from computing what a thread skips. Every step feeds the next, so that any
 * fault shows at the end.
 */
__global__ void branches(uint2 *values, int rounds)
{
    __shared__ unsigned neighbours[most_threads];
    volatile unsigned stack[8] = {};
    uint2 *own = values + (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    unsigned state = own->x, sum = own->y;
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
        unsigned turn = (threadIdx.x + round) % 4;
#pragma unroll 1
        for (unsigned step = 0; step < turn; step++) {
            float x = fraction(state);
            state = state * factors[step] + __float_as_uint(__fmaf_rn(x, x, fraction(sum)));
        }
        sum += __float_as_uint(__fadd_rn(fraction(state), fraction(sum)));
        stack[state >> 29] = sum;
        neighbours[threadIdx.x] = state ^ salts[turn];
        __syncthreads();
        state += neighbours[(threadIdx.x + 33) % blockDim.x] + stack[sum >> 29];
        __syncthreads();
        sum = sum * 5 + __shfl_xor_sync(~0U, state, 7) + __ballot_sync(~0U, state >> 31);
    }
    if (threadIdx.x % 3 == 0)
        return;
    own->x = state;
    atomicAdd(&own->y, sum);
}

cudaError_t launch(const roof_arithmetic_job *job)
{
    branches<<<job->blocks, job->threads>>>(static_cast<uint2 *>(job->values), job->rounds);
    return cudaGetLastError();
}

} // namespace

const roof_arithmetic_kernel roof_branches_kernel = {ROOF_FP32, 1, 4, launch};
