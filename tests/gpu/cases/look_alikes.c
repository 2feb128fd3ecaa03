/* Launches that look the same from the host, and do different work. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

#include "tests/gpu/cases/cases.h"
#include "tests/gpu/cases/driver.h"
#include "tests/gpu/cases/job.h"
#include "tests/gpu/cases/kernels.h"

#define GRID ((dim3){BLOCKS, 1, 1})
#define BLOCK ((dim3){THREADS, 1, 1})

/* The job's `rounds` has become the sum over all of its launches. */
static void report_sum(struct job *job, const char *range, int launches)
{
    nvtxRangePop();
    job->launches = 1;
    report_case(range, launches, (double)job->count * job->rounds, job_is_right(job));
}

/* The rounds are in device memory: 1 for the first half of the launches, and then 2,000. */
void case_warmed_up(int repeats)
{
    struct job job = job_create(USUAL_COUNT, 0);
    int *rounds = roof_device_zeros(sizeof *rounds);
    void *arguments[] = {&job.values, &job.count, &rounds};
    nvtxRangePushA("warmed-up");
    for (int i = 0; i < 2 * repeats; i++) {
        int now = i < repeats ? 1 : 2000;
        ROOF_CHECK(cudaMemcpy(rounds, &now, sizeof now, cudaMemcpyHostToDevice));
        ROOF_CHECK(cudaLaunchKernel((const void *)count_up_by, GRID, BLOCK, arguments, 0, NULL));
        job.rounds += now;
        sleep_for(0.004); /* Durations reach roof ten times a second. */
    }
    report_sum(&job, "warmed-up", 2 * repeats);
}

void case_clusters(int repeats)
{
    int has_clusters = 0, rounds = 1;
    ROOF_CHECK(cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, 0));
    if (!has_clusters)
        return;
    struct job job = job_create(USUAL_COUNT, 0);
    cudaLaunchAttribute cluster = {.id = cudaLaunchAttributeClusterDimension,
                                   .val.clusterDim = {1, 1, 1}};
    cudaLaunchConfig_t config = {GRID, BLOCK, .attrs = &cluster, .numAttrs = 1};
    nvtxRangePushA("clusters");
    for (int i = 0; i < 2 * repeats; i++) {
        cluster.val.clusterDim.x = i < repeats ? 2 : 8;
        ROOF_CHECK(cudaLaunchKernelExC(&config, (const void *)count_up_by_cluster,
                                       (void *[]){&job.values, &job.count, &rounds}));
        job.rounds += (int)cluster.val.clusterDim.x;
    }
    report_sum(&job, "clusters", 2 * repeats);
}

/* Three modules, whose kernels have one name and differ in one constant. */
void case_same_name(int repeats)
{
    struct job job = job_create(BLOCKS * THREADS, 0);
    int rounds = 1;
    nvtxRangePushA("same-name");
    for (int extra = 1; extra <= 3; extra++) {
        CUfunction function = driver_count_up(extra);
        for (int i = 0; i < repeats; i++) {
            DRIVER(cuLaunchKernel, function, BLOCKS, 1, 1, THREADS, 1, 1, 0, NULL,
                   ((void *[]){&job.values, &job.count, &rounds}), NULL);
            job.rounds += rounds + extra;
        }
    }
    report_sum(&job, "same-name", 3 * repeats);
}
