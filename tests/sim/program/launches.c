/* The `launch` statement, through each of the driver's calls. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/sim/library.h"
#include "tests/sim/program/script.h"

#define SHAPE(node)                                                                                \
    (node)->gridDimX, (node)->gridDimY, (node)->gridDimZ, (node)->blockDimX, 1, 1,                 \
        (node)->sharedMemBytes
#define MAX_WORDS 600

static uint64_t number(const struct statement *statement, const char *name, const char *otherwise)
{
    return script_number(script_option(statement, name, otherwise));
}

void launch_describe(const struct statement *statement, struct described_launch *launch)
{
    struct arguments *arguments = &launch->arguments;
    CUdeviceptr data = gpu_memory(script_option(statement, "memory", "device"));
    *launch = (struct described_launch){
        .node = {.gridDimX = (unsigned)number(statement, "grid", "1000"),
                 .gridDimY = (unsigned)number(statement, "rows", "1"),
                 .gridDimZ = (unsigned)number(statement, "layers", "1"),
                 .blockDimX = (unsigned)number(statement, "block", "256"),
                 .blockDimY = 1,
                 .blockDimZ = 1,
                 .sharedMemBytes = (unsigned)number(statement, "shared", "0"),
                 .kernelParams = launch->parameters},
        .arguments = {data + number(statement, "offset", "0"), number(statement, "n", "10000000"),
                      number(statement, "tag", "0")},
        .parameters = {&arguments->data, &arguments->elements, &arguments->tag},
    };
    const char *symbol = statement->words[0];
    if (strcmp(script_option(statement, "handle", "function"), "kernel") == 0)
        CHECK(cuLibraryGetKernel((CUkernel *)&launch->node.func, (CUlibrary)gpu_module(symbol),
                                 symbol));
    else
        CHECK(cuModuleGetFunction(&launch->node.func, gpu_module(symbol), symbol));
}

static CUresult launch_in_old_style(const char *call, struct described_launch *launch,
                                    CUstream stream)
{
    CUfunction function = launch->node.func;
    int width = (int)launch->node.gridDimX;
    CHECK(cuFuncSetBlockShape(function, (int)launch->node.blockDimX, 1, 1));
    CHECK(cuParamSetv(function, 0, &launch->arguments, sizeof launch->arguments));
    if (strcmp(call, "cuLaunch") == 0)
        return cuLaunch(function);
    if (strcmp(call, "cuLaunchGrid") == 0)
        return cuLaunchGrid(function, width, 1);
    if (strcmp(call, "cuLaunchGridAsync") == 0)
        return cuLaunchGridAsync(function, width, 1, stream);
    script_fail("no such call", call);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The usual arguments, and after them any numbers in `more`. Returns their size. */
static size_t fill_buffer(const struct described_launch *launch, const char *more, uint64_t *words)
{
    size_t count = sizeof launch->arguments / sizeof *words;
    memcpy(words, &launch->arguments, sizeof launch->arguments);
    for (char *end; more && *more && count < MAX_WORDS; more = end + (*end == ','))
        words[count++] = strtoull(more, &end, 10);
    return count * sizeof *words;
}

static CUresult try_launch(const struct statement *statement)
{
    struct described_launch launch;
    launch_describe(statement, &launch);
    const CUDA_KERNEL_NODE_PARAMS *node = &launch.node;
    CUstream stream = gpu_stream(statement);
    uint64_t words[MAX_WORDS];
    const char *more = script_option(statement, "words", NULL);
    size_t size = fill_buffer(&launch, more, words);
    void *buffer[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, words, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                      CU_LAUNCH_PARAM_END};
    void **extra = more || script_option(statement, "arguments", NULL) ? buffer : NULL;
    void **parameters = extra ? NULL : launch.parameters;
    const char *call = script_option(statement, "call", "cuLaunchKernel");
    bool per_thread = strstr(call, "_ptsz");
    unsigned cluster = (unsigned)number(statement, "cluster", "0");
    CUlaunchAttribute clustering = {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                    .value.clusterDim = {cluster, 1, 1}};
    CUlaunchConfig config = {SHAPE(node), stream, &clustering, cluster > 0};
    sim_dictate_work(number(statement, "work", "0"), number(statement, "ns", "0"));

    if (script_option(statement, "from", NULL))
        return library_launch(&config, node->func, parameters, extra);
    if (cluster || starts_with(call, "cuLaunchKernelEx"))
        return (per_thread ? cuLaunchKernelEx_ptsz : cuLaunchKernelEx)(&config, node->func,
                                                                       parameters, extra);
    if (starts_with(call, "cuLaunchKernel"))
        return (per_thread ? cuLaunchKernel_ptsz : cuLaunchKernel)(node->func, SHAPE(node), stream,
                                                                   parameters, extra);
    if (starts_with(call, "cuLaunchCooperativeKernelMultiDevice"))
        return cuLaunchCooperativeKernelMultiDevice(
            &(CUDA_LAUNCH_PARAMS){node->func, SHAPE(node), stream, parameters}, 1, 0);
    if (starts_with(call, "cuLaunchCooperativeKernel"))
        return (per_thread ? cuLaunchCooperativeKernel_ptsz : cuLaunchCooperativeKernel)(
            node->func, SHAPE(node), stream, parameters);
    return launch_in_old_style(call, &launch, stream);
}

static void launch_or_fail(const struct statement *statement)
{
    CHECK(try_launch(statement));
}

static void launch_and_tell(const struct statement *statement)
{
    printf("launch %d\n", try_launch(statement));
}

static void launch_and_time(const struct statement *statement)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC_RAW, &start);
    CHECK(try_launch(statement));
    clock_gettime(CLOCK_MONOTONIC_RAW, &end);
    printf("%ld\n", (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
}

const struct verb launch_verbs[] = {
    {"launch", launch_or_fail, false},
    {"time-launch", launch_and_time, false},
    {"try-launch", launch_and_tell, false},
    {0},
};
