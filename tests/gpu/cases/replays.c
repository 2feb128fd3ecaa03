/* What a replay has to restore, and what it would take too long for. */
#include <nvtx3/nvToolsExt.h>

#include "tests/gpu/cases/cases.h"
#include "tests/gpu/cases/driver.h"
#include "tests/gpu/cases/job.h"
#include "tests/gpu/cases/kernels.h"

#define BYTES (USUAL_COUNT * sizeof(float))

static void *from_pool(void)
{
    void *memory = NULL;
    ROOF_CHECK(cudaMallocAsync(&memory, BYTES, NULL));
    return memory;
}

/* As PyTorch's expandable segments have it. */
static void *mapped_by_hand(void)
{
    CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle = 0;
    union {
        CUdeviceptr number;
        void *pointer;
    } address = {0};
    DRIVER(cuMemAddressReserve, &address.number, BYTES, 0, 0, 0);
    DRIVER(cuMemCreate, &handle, BYTES, &kind, 0);
    DRIVER(cuMemMap, address.number, BYTES, 0, handle, 0);
    DRIVER(cuMemSetAccess, address.number, BYTES, &access, 1);
    return address.pointer;
}

static void count_in(void *memory, const char *range, int rounds, int repeats)
{
    struct job job = {(const void *)count_up, memory, USUAL_COUNT, rounds, 0};
    ROOF_CHECK(cudaMemset(memory, 0, BYTES));
    job_run_in(&job, range, repeats);
    job_report(&job, range);
}

void case_memory_kinds(int repeats)
{
    count_in(from_pool(), "pool", 3, repeats);
    count_in(mapped_by_hand(), "mapped-by-hand", 500, repeats);
    struct job job = job_create(USUAL_COUNT, 7);
    job.kernel = (const void *)count_up_and_note;
    job_run_in(&job, "variable", repeats);
    report_case("variable", repeats, 7.0 * USUAL_COUNT * repeats, launches_seen() == repeats);
}

/* About 0.3 s in all, in which one thread does everything. */
void case_long_thread(int repeats)
{
    struct job job = job_create(10, 10000000 / repeats);
    nvtxRangePushA("long-thread");
    for (; job.launches < repeats; job.launches++)
        ROOF_CHECK(cudaLaunchKernel(job.kernel, (dim3){1, 1, 1}, (dim3){1, 1, 1},
                                    (void *[]){&job.values, &job.count, &job.rounds}, 0, NULL));
    nvtxRangePop();
    job_report(&job, "long-thread");
}
