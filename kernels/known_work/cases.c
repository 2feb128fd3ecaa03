#include "kernels/known_work/cases.h"

#include <stdio.h>
#include <sys/param.h>

#include "kernels/common/program.h"
#include "kernels/known_work/trial.h"
#include "kernels/work/gemm.h"

#define GEMM_SIDE 4096
/* Half precision shares its instruction with constant loads, and a GEMM may pad its tiles. */
#define INEXACT_PERCENT 0.5
#define FOOTPRINT_PERCENT 3
/* A footprint owes nothing to the caches, so a small copy will do, also on a busy GPU. */
#define FOOTPRINT_COPY_BYTES ((size_t)32 << 20)

static void expect(const struct roof_case *run, const char *column, double count, double percent)
{
    printf("%s,%s,%.0f,%.3g\n", run->name, column, count, percent);
}

/* The other kinds of work, from `first` on, must be 0. */
static void expect_work(const struct roof_case *run, int kind, double flops, int first)
{
    bool exact = run->for_twins || kind == ROOF_FP64 || kind == ROOF_FP32;
    for (int other = first; other < ROOF_WORK_KINDS; other++) {
        char column[32];
        snprintf(column, sizeof column, "%s_%s", other == ROOF_TENSOR_INT8 ? "ops" : "flops",
                 roof_work_names[other]);
        expect(run, column, other == kind ? flops : 0,
               other == kind && !exact ? INEXACT_PERCENT : 0);
    }
}

static void expect_footprint(const struct roof_case *run, const struct roof_operands *operands)
{
    expect(run, "dram_read_bytes", (double)operands->input_bytes, FOOTPRINT_PERCENT);
    expect(run, "dram_write_bytes", (double)operands->output_bytes, FOOTPRINT_PERCENT);
    expect(run, "footprint_bytes", (double)(operands->input_bytes + operands->output_bytes),
           FOOTPRINT_PERCENT);
}

struct arithmetic {
    const struct roof_arithmetic_kernel *kernel;
    struct roof_arithmetic_job job;
};

static cudaError_t launch_arithmetic(const void *job)
{
    const struct arithmetic *arithmetic = job;
    return arithmetic->kernel->launch(&arithmetic->job);
}

const char *roof_run_kernel_case(const struct roof_case *run,
                                 const struct roof_arithmetic_kernel *kernel)
{
    struct roof_arithmetic_job job = {
        .blocks = 4 * run->gpu->spec.sm_count, .threads = 256, .rounds = 200};
    size_t threads = (size_t)job.blocks * job.threads;
    job.values = roof_device_zeros(8 * threads);
    job.stopwatch = roof_device_zeros(sizeof *job.stopwatch);

    struct roof_trial trial = {launch_arithmetic,
                               &(struct arithmetic){kernel, job},
                               {.output = job.values, .output_bytes = 8 * threads}};
    cudaError_t launched = roof_trial_run(run, &trial);
    if (launched != cudaErrorNotSupported) {
        ROOF_CHECK(launched);
        expect_work(run, kernel->work, (double)threads * job.rounds * kernel->flops, 0);
    }
    ROOF_CHECK(cudaFree(job.values));
    ROOF_CHECK(cudaFree(job.stopwatch));
    return launched == cudaSuccess ? NULL : "it needs a later GPU, and a build for one";
}

static cudaError_t launch_gemm(const void *gemm)
{
    return roof_gemm_launch(gemm, 0) ? cudaSuccess : cudaErrorNotSupported;
}

static const char *run_gemm(const struct roof_case *run, enum roof_work kind)
{
    struct roof_gemm_problem problem = {kind, GEMM_SIDE, GEMM_SIDE, GEMM_SIDE, false};
    const char *why_not;
    struct roof_gemm *gemm = roof_gemm_create(&problem, &why_not);
    if (!gemm)
        return why_not;

    struct roof_trial trial = {launch_gemm, gemm, roof_gemm_operands(gemm)};
    bool launched = roof_trial_run(run, &trial) == cudaSuccess;
    /* Scaling the product is ordinary arithmetic, of an amount that only cuBLASLt knows. */
    if (launched)
        expect_work(run, kind, roof_gemm_flops(&problem), ROOF_TENSOR_FP64);
    if (launched && run->for_twins)
        expect_footprint(run, &trial.operands);
    roof_gemm_destroy(gemm);
    return launched ? NULL : "cuBLASLt could not launch its algorithm";
}

const char *roof_run_work_case(const struct roof_case *run, enum roof_work kind)
{
    const char *lack = roof_gpu_lacks(run->gpu, kind);
    if (lack)
        return lack;
    if (roof_work_is_tensor(kind))
        return run_gemm(run, kind);
    const struct roof_arithmetic_kernel *kernel = roof_mixed_kernels;
    while (kernel->work != (int)kind)
        kernel++;
    return roof_run_kernel_case(run, kernel);
}

struct traffic {
    const struct roof_memory_kernel *kernel;
    struct roof_memory_job job;
};

static cudaError_t launch_traffic(const void *job)
{
    const struct traffic *traffic = job;
    return traffic->kernel->launch(&traffic->job);
}

/* Gives a block to each tile of `bytes`, unless `blocks` is set. Returns the bytes read. */
static double run_memory(const struct roof_case *run, enum roof_access access, size_t bytes,
                         int blocks, int rounds)
{
    const struct roof_memory_kernel *kernel = roof_memory_kernels;
    while (kernel->access != access)
        kernel++;
    struct roof_memory_job job = {.tiles = MAX(bytes / kernel->tile_bytes, 1), .rounds = rounds};
    job.blocks = blocks ? blocks : (int)job.tiles;
    size_t size = job.tiles * kernel->tile_bytes;
    job.to = roof_device_zeros(size);
    job.from = roof_device_zeros(size);

    struct roof_trial trial = {
        launch_traffic, &(struct traffic){kernel, job}, {job.from, job.to, size, size}};
    ROOF_CHECK(roof_trial_run(run, &trial));
    if (run->for_twins)
        expect_footprint(run, &trial.operands);

    ROOF_CHECK(cudaFree(job.from));
    ROOF_CHECK(cudaFree(job.to));
    return (double)job.blocks * kernel->tile_bytes * rounds;
}

static void run_dram(const struct roof_case *run)
{
    const struct cudaDeviceProp *properties = &run->gpu->properties;
    double bytes = run_memory(run, ROOF_COPY, roof_gpu_dram_working_set(run->gpu, 40) / 2, 0, 1);
    /* L2 may hold some input at the start, and dirty lines at either end. */
    double percent = 2 + 100.0 * properties->l2CacheSize / bytes;
    /* Unlike HBM, GDDR has no room of its own for check bits, and moves them as data. */
    if (properties->ECCEnabled && properties->memoryBusWidth < 1024)
        percent += 25;
    expect(run, "dram_read_bytes", bytes, percent);
    expect(run, "dram_write_bytes", bytes, percent);
    expect(run, "dram_bytes", 2 * bytes, percent);
}

const char *roof_run_memory_case(const struct roof_case *run, enum roof_level level)
{
    if (run->for_twins) {
        run_memory(run, ROOF_COPY, FOOTPRINT_COPY_BYTES, 0, 1);
    } else if (level == ROOF_DRAM) {
        run_dram(run);
    } else if (level == ROOF_L2) {
        /* An L2 in two halves keeps a line in both, and counts what passes between them. */
        size_t working_set = run->gpu->properties.l2CacheSize / 8;
        expect(run, "l2_bytes", run_memory(run, ROOF_REREAD_L2, working_set, 0, 500), 10);
    } else {
        int blocks = 4 * run->gpu->spec.sm_count;
        expect(run, "l1_bytes", run_memory(run, ROOF_REREAD_L1, 0, blocks, 500), 2);
    }
    expect(run, "flops", 0, 0);
    return NULL;
}
