/* graph-steps STEPS: as a server decodes, with one small launch and then a graph for each step. */
#include <err.h>
#include <stdio.h>

#include "benchmarks/programs/steps.h"
#include "kernels/common/program.h"

/* The graph takes about 1 ms on an H100. */
#define NODES 50
#define VALUES (5 << 20)
#define BUFFERS 4

void scale_values(const float *from, float *to, int count);

struct state {
    cudaStream_t stream;
    cudaGraphExec_t graph;
    float *buffers[BUFFERS];
};

static void launch(struct state *state, int node, int count)
{
    void *arguments[] = {&state->buffers[2 * node % BUFFERS],
                         &state->buffers[(2 * node + 1) % BUFFERS], &count};
    ROOF_CHECK(cudaLaunchKernel((const void *)scale_values, (dim3){1024, 1, 1}, (dim3){256, 1, 1},
                                arguments, 0, state->stream));
}

static void step(void *argument)
{
    struct state *state = argument;
    launch(state, 0, 1);
    ROOF_CHECK(cudaGraphLaunch(state->graph, state->stream));
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(ROOF_EXIT_USAGE, "usage: graph-steps STEPS");
    long long steps = roof_parse_count("STEPS", argv[1], 1, 1000000);
    roof_use_device(0);
    struct state state = {0};
    for (int i = 0; i < BUFFERS; i++)
        state.buffers[i] = roof_device_zeros(VALUES * sizeof(float));
    cudaGraph_t graph = NULL;
    ROOF_CHECK(cudaStreamCreate(&state.stream));
    ROOF_CHECK(cudaStreamBeginCapture(state.stream, cudaStreamCaptureModeGlobal));
    for (int node = 0; node < NODES; node++)
        launch(&state, node, VALUES);
    ROOF_CHECK(cudaStreamEndCapture(state.stream, &graph));
    ROOF_CHECK(cudaGraphInstantiateWithFlags(&state.graph, graph, 0));
    printf("steady_step_ms=%.4f\n", 1e3 * steady_step_seconds(step, &state, steps));
    roof_flush_output();
    return 0;
}
