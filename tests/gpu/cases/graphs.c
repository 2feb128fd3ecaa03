/* CUDA graphs, by stream capture and by hand. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

#include "tests/gpu/cases/cases.h"
#include "tests/gpu/cases/job.h"
#include "tests/gpu/cases/kernels.h"

/* Launches a graph in which each of `nodes` nodes is one launch of `job`. */
static void run_graph(const char *range, cudaGraph_t graph, struct job *job, int nodes, int repeats)
{
    cudaGraphExec_t runnable = NULL;
    cudaStream_t stream = new_stream();
    ROOF_CHECK(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    nvtxRangePushA(range);
    for (int i = 0; i < repeats; i++)
        ROOF_CHECK(cudaGraphLaunch(runnable, stream));
    nvtxRangePop();
    job->launches = nodes * repeats;
    job_report(job, range);
    ROOF_CHECK(cudaGraphExecDestroy(runnable));
    ROOF_CHECK(cudaGraphDestroy(graph));
}

/* The strictest mode: any call of roof's that waits for the GPU would spoil the capture. */
static void capture_and_run(const char *range, struct job *job, struct job *meanwhile, int repeats)
{
    cudaStream_t stream = new_stream(), other = new_stream();
    cudaGraph_t graph = NULL;
    ROOF_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    job_launch(job, stream);
    if (meanwhile) {
        nvtxRangePushA("during-capture");
        job_launch(meanwhile, other);
        nvtxRangePop();
        sleep_for(1.2); /* roof writes its file in this time */
    }
    job_launch(job, stream);
    ROOF_CHECK(cudaStreamEndCapture(stream, &graph));
    run_graph(range, graph, job, 2, repeats);
}

void case_captured(int repeats)
{
    job_do("warm-up", 100, 1);
    struct job warmed = job_create(USUAL_COUNT, 100), meanwhile = job_create(USUAL_COUNT, 700);
    capture_and_run("captured-warm", &warmed, &meanwhile, repeats);
    job_report(&meanwhile, "during-capture");

    struct job unseen = job_create(USUAL_COUNT, 300);
    unseen.kernel = count_up_variant(2);
    capture_and_run("captured-cold", &unseen, NULL, repeats);
}

/* A kernel node, and after it the same in a child graph. */
static void build_and_run(const char *range, struct job *job, int repeats)
{
    struct cudaKernelNodeParams kernel = {
        .func = (void *)job->kernel,
        .gridDim = {BLOCKS, 1, 1},
        .blockDim = {THREADS, 1, 1},
        .kernelParams = (void *[]){&job->values, &job->count, &job->rounds},
    };
    cudaGraph_t graph = NULL, child = NULL;
    cudaGraphNode_t first = NULL, other = NULL;
    ROOF_CHECK(cudaGraphCreate(&graph, 0));
    ROOF_CHECK(cudaGraphCreate(&child, 0));
    ROOF_CHECK(cudaGraphAddKernelNode(&first, graph, NULL, 0, &kernel));
    ROOF_CHECK(cudaGraphAddKernelNode(&other, child, NULL, 0, &kernel));
    ROOF_CHECK(cudaGraphAddChildGraphNode(&other, graph, &first, 1, child));
    ROOF_CHECK(cudaGraphDestroy(child));
    run_graph(range, graph, job, 2, repeats);
}

/* Branches of unequal size, so that counts given to the wrong node would show. */
void case_branches(int repeats)
{
    enum {
        BRANCHES = 4
    };
    static const int mebi_values[BRANCHES] = {64, 32, 128, 96};
    struct job jobs[BRANCHES];
    cudaGraph_t graph = NULL;
    cudaGraphNode_t nodes[BRANCHES] = {0};
    ROOF_CHECK(cudaGraphCreate(&graph, 0));
    for (int i = 0; i < BRANCHES; i++) {
        jobs[i] = job_create(mebi_values[i] << 20, 1);
        struct cudaKernelNodeParams kernel = {
            .func = (void *)count_up_variant(4 + i),
            .gridDim = {BLOCKS, 1, 1},
            .blockDim = {THREADS, 1, 1},
            .kernelParams = (void *[]){&jobs[i].values, &jobs[i].count, &jobs[i].rounds},
        };
        ROOF_CHECK(cudaGraphAddKernelNode(&nodes[i], graph, nodes, i == 2, &kernel));
    }
    run_graph("branches", graph, &jobs[0], 1, repeats);
}

void case_built_graph(int repeats)
{
    job_do("eager", 200, 1);
    struct job warmed = job_create(USUAL_COUNT, 200);
    build_and_run("built-warm", &warmed, repeats);

    struct job unseen = job_create(USUAL_COUNT, 400);
    unseen.kernel = count_up_variant(3);
    build_and_run("built-cold", &unseen, repeats);
}

/* Every launch clears the values, counts, copies them, and counts on in the copy. */
void case_mixed_nodes(int repeats)
{
    struct job first = job_create(USUAL_COUNT, 50), second = job_create(USUAL_COUNT, 50);
    size_t bytes = USUAL_COUNT * sizeof(float);
    cudaStream_t stream = new_stream();
    cudaGraph_t graph = NULL;
    cudaGraphExec_t runnable = NULL;
    ROOF_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ROOF_CHECK(cudaMemsetAsync(first.values, 0, bytes, stream));
    job_launch(&first, stream);
    ROOF_CHECK(cudaMemcpyAsync(second.values, first.values, bytes, cudaMemcpyDefault, stream));
    job_launch(&second, stream);
    ROOF_CHECK(cudaStreamEndCapture(stream, &graph));
    ROOF_CHECK(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    second.launches = 2;
    bool right = true;
    nvtxRangePushA("mixed-nodes");
    for (int i = 0; i < repeats; i++) {
        ROOF_CHECK(cudaGraphLaunch(runnable, stream));
        right &= job_is_right(&first) && job_is_right(&second);
    }
    nvtxRangePop();
    report_case("mixed-nodes", 2 * repeats, 2.0 * repeats * 50 * USUAL_COUNT, right);
}

/* A graph of one while node, whose body runs 60 times for each launch. */
void case_while_node(int repeats)
{
#if CUDART_VERSION >= 12040
    struct job job = job_create(USUAL_COUNT, 100);
    int until = 60 * job.rounds;
    cudaGraph_t graph = NULL;
    cudaGraphNode_t node = NULL;
    struct cudaGraphNodeParams loop = {.type = cudaGraphNodeTypeConditional};
    loop.conditional.type = cudaGraphCondTypeWhile;
    loop.conditional.size = 1;
    ROOF_CHECK(cudaGraphCreate(&graph, 0));
    ROOF_CHECK(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1,
                                                cudaGraphCondAssignDefault));
#if CUDART_VERSION >= 13000
    ROOF_CHECK(cudaGraphAddNode(&node, graph, NULL, NULL, 0, &loop));
#else
    ROOF_CHECK(cudaGraphAddNode(&node, graph, NULL, 0, &loop));
#endif
    cudaStream_t stream = new_stream();
    cudaGraph_t body = loop.conditional.phGraph_out[0];
    ROOF_CHECK(
        cudaStreamBeginCaptureToGraph(stream, body, NULL, NULL, 0, cudaStreamCaptureModeGlobal));
    job_launch(&job, stream);
    ROOF_CHECK(cudaLaunchKernel((const void *)loop_until, (dim3){1, 1, 1}, (dim3){1, 1, 1},
                                (void *[]){&job.values, &until, &loop.conditional.handle}, 0,
                                stream));
    ROOF_CHECK(cudaStreamEndCapture(stream, &body));
    run_graph("while-node", graph, &job, 60, repeats);
#else
    (void)repeats;
#endif
}

static double free_device_bytes(void)
{
    size_t free_bytes = 0, total = 0;
    ROOF_CHECK(cudaMemGetInfo(&free_bytes, &total));
    return (double)free_bytes;
}

/* A kernel that is replayed, then a graph that is counted, then very many records. */
void case_long_run(int repeats)
{
    enum {
        NODES = 20,
        EARLY_LAUNCHES = 100
    };
    job_do("replayed", 64, 1);
    struct job job = job_create(THREADS, 1);
    job.kernel = count_up_variant(2);
    cudaStream_t stream = new_stream();
    cudaGraph_t graph = NULL;
    cudaGraphExec_t runnable = NULL;
    ROOF_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < NODES; i++)
        job_launch(&job, stream);
    ROOF_CHECK(cudaStreamEndCapture(stream, &graph));
    ROOF_CHECK(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    double early = 0;
    nvtxRangePushA("long-run");
    for (int i = 0; i < repeats; i++) {
        ROOF_CHECK(cudaGraphLaunch(runnable, stream));
        ROOF_CHECK(cudaStreamSynchronize(stream));
        early = i == EARLY_LAUNCHES ? free_device_bytes() : early;
    }
    nvtxRangePop();
    printf("device_growth_mb=%.1f\n", (early - free_device_bytes()) / 1e6);
    job.launches = NODES * repeats;
    job_report(&job, "long-run");
}
