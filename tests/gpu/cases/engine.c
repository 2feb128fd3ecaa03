/* What a serving engine does with its graphs. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/gpu/cases/cases.h"
#include "tests/gpu/cases/job.h"
#include "tests/gpu/cases/kernels.h"

/* Each layer launches every job once, in a range of its own. */
static cudaGraphExec_t capture_layers(struct job *jobs, int job_count, int layers,
                                      cudaStream_t stream)
{
    cudaGraph_t graph = NULL;
    cudaGraphExec_t runnable = NULL;
    ROOF_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int layer = 0; layer < layers; layer++) {
        char name[32];
        snprintf(name, sizeof name, "layer%d", layer);
        nvtxRangePushA(name);
        for (int i = 0; i < job_count; i++) {
            job_launch(&jobs[i], stream);
            jobs[i].launches--;
        }
        nvtxRangePop();
    }
    ROOF_CHECK(cudaStreamEndCapture(stream, &graph));
    static bool as_clone; /* every other one */
    cudaGraph_t clone = NULL;
    ROOF_CHECK(cudaGraphClone(&clone, graph));
    ROOF_CHECK(cudaGraphInstantiateWithFlags(&runnable, as_clone ? clone : graph, 0));
    as_clone = !as_clone;
    ROOF_CHECK(cudaGraphDestroy(clone));
    ROOF_CHECK(cudaGraphDestroy(graph));
    return runnable;
}

/* 30 graphs of 1,000 nodes. Each runs once, and three of them `repeats` times more. */
void case_many_graphs(int repeats)
{
    enum {
        GRAPHS = 30,
        HOT = 3,
        LAYERS = 1000 / VARIANTS
    };
    static struct job jobs[GRAPHS][VARIANTS];
    cudaGraphExec_t graphs[GRAPHS];
    cudaStream_t stream = new_stream();
    for (int graph = 0; graph < GRAPHS; graph++) {
        for (int i = 0; i < VARIANTS; i++) {
            jobs[graph][i] = job_create(16384 * (graph + 1), 1);
            jobs[graph][i].kernel = count_up_variant(i);
        }
        graphs[graph] = capture_layers(jobs[graph], VARIANTS, LAYERS, stream);
    }
    ROOF_CHECK(cudaDeviceSynchronize());
    long long launches = 0;
    double flops = 0;
    nvtxRangePushA("many-graphs");
    for (int step = 0; step < GRAPHS + HOT * repeats; step++) {
        int graph = step < GRAPHS ? step : step % HOT * (GRAPHS / HOT) + 5;
        ROOF_CHECK(cudaGraphLaunch(graphs[graph], stream));
        ROOF_CHECK(cudaStreamSynchronize(stream));
        for (int i = 0; i < VARIANTS; i++)
            jobs[graph][i].launches += LAYERS;
        launches += VARIANTS * LAYERS;
        flops += (double)VARIANTS * LAYERS * jobs[graph][0].count;
    }
    nvtxRangePop();
    bool right = true;
    for (int i = 0; i < GRAPHS * VARIANTS; i++)
        right &= job_is_right(&jobs[i / VARIANTS][i % VARIANTS]);
    report_case("many-graphs", launches, flops, right);
}

/* Only the order that the driver gives one graph's launches keeps these from losing counts. */
void case_changing_streams(int repeats)
{
    enum {
        LAYERS = 16,
        STREAMS = 3
    };
    struct job job = job_create(4 * USUAL_COUNT, 1);
    cudaStream_t streams[STREAMS] = {new_stream(), new_stream(), new_stream()};
    cudaGraphExec_t graph = capture_layers(&job, 1, LAYERS, streams[0]);
    ROOF_CHECK(cudaDeviceSynchronize());
    nvtxRangePushA("changing-streams");
    for (int i = 0; i < repeats; i++)
        ROOF_CHECK(cudaGraphLaunch(graph, streams[i % STREAMS]));
    nvtxRangePop();
    job.launches = LAYERS * repeats;
    job_report(&job, "changing-streams");
}

/* Steps of a graph with `repeats` layers and of eager launches, until there is a file "stop". It
 * waits only for its stream, as servers do. */
void case_server(int repeats)
{
    struct job in_graph = job_create(16 * USUAL_COUNT, 1), eager = job_create(USUAL_COUNT, 3);
    cudaStream_t stream = new_stream();
    job_run_in(&eager, "warm-up", 1);
    sleep_for(0.3);
    cudaGraphExec_t graph = capture_layers(&in_graph, 1, repeats, stream);
    puts("serving");
    roof_flush_output();
    while (eager.launches % 64 != 1 || access("stop", F_OK) != 0) {
        ROOF_CHECK(cudaGraphLaunch(graph, stream));
        in_graph.launches += repeats;
        job_launch(&eager, stream);
        ROOF_CHECK(cudaStreamSynchronize(stream));
    }
    job_report(&in_graph, "in-graph");
    job_report(&eager, "eager");
}
