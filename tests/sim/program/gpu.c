/* Statements about GPUs, kernels, streams and memory. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/sim/program/script.h"

enum {
    MOST_GPUS = 8,
    MOST_STREAMS = 256,
    MOST_KERNELS = 4096,
    BUFFER_BYTES = 1 << 20
};

static struct {
    const char *symbol;
    CUmodule module;
} kernels[MOST_KERNELS];
static size_t kernel_count;

/* Threads share these, so the main thread must be the first to use each. */
static CUdeviceptr on_device[MOST_GPUS], pinned, managed;

static uint64_t pageable[WORDS];

static _Thread_local CUdevice device;
static _Thread_local CUcontext context;
static _Thread_local CUstream streams[MOST_GPUS][MOST_STREAMS];

static void use_gpu(int ordinal)
{
    CHECK(cuInit(0));
    CHECK(cuDeviceGet(&device, ordinal));
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));
    if (!on_device[device])
        CHECK(cuMemAlloc(&on_device[device], BUFFER_BYTES));
}

CUcontext gpu_context(void)
{
    if (!context)
        use_gpu(0);
    return context;
}

CUstream gpu_stream(const struct statement *statement)
{
    uint64_t number = script_number(script_option(statement, "stream", "0"));
    CUstream *stream = &streams[device][number % MOST_STREAMS];
    gpu_context();
    unsigned sm_count = (unsigned)script_number(script_option(statement, "sms", "0"));
    if (number && !*stream && sm_count)
        CHECK(sim_green_stream(stream, sm_count));
    if (number && !*stream)
        CHECK(cuStreamCreate(stream, CU_STREAM_NON_BLOCKING));
    return *stream;
}

CUdeviceptr gpu_memory(const char *kind)
{
    gpu_context();
    if (strcmp(kind, "device") == 0)
        return on_device[device];
    if (strcmp(kind, "peer") == 0)
        return on_device[!device];
    if (strcmp(kind, "pageable") == 0)
        return (uintptr_t)pageable;
    if (strcmp(kind, "managed") == 0) {
        if (!managed)
            CHECK(cuMemAllocManaged(&managed, BUFFER_BYTES, CU_MEM_ATTACH_GLOBAL));
        return managed;
    }
    if (strcmp(kind, "pinned") != 0)
        script_fail("no such memory", kind);
    if (!pinned) {
        void *start;
        CHECK(cuMemHostAlloc(&start, BUFFER_BYTES, CU_MEMHOSTALLOC_DEVICEMAP));
        pinned = (uintptr_t)start;
    }
    return pinned;
}

/* The latest of that name. */
CUmodule gpu_module(const char *symbol)
{
    for (size_t i = kernel_count; i-- > 0;) {
        if (strcmp(kernels[i].symbol, symbol) == 0)
            return kernels[i].module;
    }
    script_fail("no such kernel", symbol);
}

static void gpu(const struct statement *statement)
{
    use_gpu((int)script_number(statement->words[0]));
}

static void kernel(const struct statement *statement)
{
    char *image;
    size_t size;
    FILE *out = open_memstream(&image, &size);
    for (char **word = statement->words + 1; *word; word++)
        fprintf(out, "%s ", *word);
    fprintf(out, "\n%s", statement->words[0]);
    fclose(out);
    gpu_context();
    if (kernel_count == MOST_KERNELS)
        script_fail("too many kernels", statement->words[0]);
    kernels[kernel_count].symbol = strdup(statement->words[0]);
    CHECK(cuModuleLoadData(&kernels[kernel_count++].module, image));
    free(image);
}

static void limit_shared(const struct statement *statement)
{
    CUfunction function;
    CHECK(cuModuleGetFunction(&function, gpu_module(statement->words[0]), statement->words[0]));
    CHECK(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 0));
}

static void allocate(const struct statement *statement)
{
    CUdeviceptr start;
    size_t bytes = (size_t)(1e9 * strtod(statement->words[0], NULL));
    gpu_context();
    if (script_option(statement, "memory", NULL))
        CHECK(cuMemAllocManaged(&start, bytes, CU_MEM_ATTACH_GLOBAL));
    else
        CHECK(cuMemAlloc(&start, bytes));
}

static void upload_badly(const struct statement *statement)
{
    (void)statement;
    printf("upload %d\n", cuMemcpyHtoD(gpu_memory("device"), (const void *)8, 8));
}

static void unload(const struct statement *statement)
{
    CHECK(cuModuleUnload(gpu_module(statement->words[0])));
}

static void synchronize(const struct statement *statement)
{
    (void)statement;
    CHECK(cuCtxSynchronize());
}

static void reset(const struct statement *statement)
{
    (void)statement;
    CHECK(cuDevicePrimaryCtxReset(device));
    use_gpu(device);
}

static uint64_t *words_of(const char *kind)
{
    return (uint64_t *)(uintptr_t)gpu_memory(kind);
}

static void show(const struct statement *statement)
{
    const char *kind = script_option(statement, "memory", "device");
    const uint64_t *words = words_of(kind);
    CHECK(cuCtxSynchronize());
    printf("%s %" PRIu64 "\n", kind, words[WORD_RUNS]);
}

static void upload(enum word word, uint64_t value)
{
    CHECK(cuMemcpyHtoD(gpu_memory("device") + word * sizeof value, &value, sizeof value));
}

static void set_elements(const struct statement *statement)
{
    upload(WORD_ELEMENTS, script_number(statement->words[0]));
}

static void set_pointer(const struct statement *statement)
{
    upload(WORD_POINTER, gpu_memory(statement->words[0]));
}

/* Pinned memory is written behind the driver's back. */
static void set_flag(const struct statement *statement)
{
    uint64_t value = script_number(statement->words[0]);
    if (strcmp(script_option(statement, "memory", "device"), "pinned") == 0)
        words_of("pinned")[WORD_FLAG] = value;
    else
        upload(WORD_FLAG, value);
}

static void wait_for_flag(const struct statement *statement)
{
    CUdeviceptr flag = gpu_memory("device") + WORD_FLAG * sizeof(uint64_t);
    CHECK(cuStreamWaitValue64(gpu_stream(statement), flag, 1, CU_STREAM_WAIT_VALUE_EQ));
}

static void enable_peer(const struct statement *statement)
{
    (void)statement;
    CHECK(cuCtxEnablePeerAccess(gpu_context(), 0));
}

static void read_timer(const struct statement *statement)
{
    CUevent event;
    float milliseconds;
    CHECK(cuEventCreate(&event, CU_EVENT_DEFAULT));
    CHECK(cuEventRecord(event, gpu_stream(statement)));
    CHECK(cuEventElapsedTime(&milliseconds, event, event));
}

static void profiler(const struct statement *statement)
{
    gpu_context();
    CHECK(strcmp(statement->words[0], "start") == 0 ? cuProfilerStart() : cuProfilerStop());
}

const struct verb gpu_verbs[] = {
    {"gpu", gpu, false},
    {"kernel", kernel, false},
    {"limit-shared", limit_shared, false},
    {"allocate", allocate, false},
    {"bad-upload", upload_badly, false},
    {"unload", unload, false},
    {"sync", synchronize, false},
    {"reset", reset, false},
    {"show", show, false},
    {"set-elements", set_elements, false},
    {"set-pointer", set_pointer, false},
    {"set-flag", set_flag, false},
    {"wait-for-flag", wait_for_flag, false},
    {"enable-peer", enable_peer, false},
    {"read-timer", read_timer, false},
    {"profiler", profiler, false},
    {0},
};
