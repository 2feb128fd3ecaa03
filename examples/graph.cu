/*
 * A CUDA graph: the report has a row for each of its nodes.
 *
 *     roof run -- build/examples/graph
 */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

#include "check.h"

const int n = 1 << 24, threads = 256;

__global__ void kick(float *velocity, const float *position, float dt)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    velocity[i] = fmaf(1 - position[i], dt, velocity[i]);
}

__global__ void drift(float *position, const float *velocity, float dt)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    position[i] = fmaf(velocity[i], dt, position[i]);
}

/* One step of n oscillators. */
static void step(float *position, float *velocity, cudaStream_t stream)
{
    kick<<<n / threads, threads, 0, stream>>>(velocity, position, 0.01f);
    drift<<<n / threads, threads, 0, stream>>>(position, velocity, 0.01f);
    CHECK(cudaGetLastError());
}

int main()
{
    float *position, *velocity;
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMalloc(&position, n * sizeof *position));
    CHECK(cudaMalloc(&velocity, n * sizeof *velocity));
    CHECK(cudaMemsetAsync(position, 0, n * sizeof *position, stream));
    CHECK(cudaMemsetAsync(velocity, 0, n * sizeof *velocity, stream));

    nvtxRangePushA("warm-up");
    step(position, velocity, stream);
    nvtxRangePop();

    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    step(position, velocity, stream);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiateWithFlags(&runnable, graph, 0));

    nvtxRangePushA("steps");
    for (int i = 0; i < 200; i++)
        CHECK(cudaGraphLaunch(runnable, stream));
    nvtxRangePop();

    float first;
    CHECK(cudaMemcpy(&first, position, sizeof first, cudaMemcpyDeviceToHost));
    printf("position=%.4f\n", first);
    return 0;
}
