/* Each case runs in an NVTX range of its name, and prints the counts that one repeat must give. */
#ifndef ROOF_KERNELS_KNOWN_WORK_CASES_H
#define ROOF_KERNELS_KNOWN_WORK_CASES_H

#include "kernels/work/gpu.h"
#include "kernels/work/kernels.h"

struct roof_case {
    const char *name;
    const struct roof_gpu *gpu;
    int repeats;
    bool for_twins; /* results are verified, and the footprint stands for the bytes */
};

/* Each returns NULL, or why the case was skipped. */
const char *roof_run_work_case(const struct roof_case *run, enum roof_work kind);
const char *roof_run_kernel_case(const struct roof_case *run,
                                 const struct roof_arithmetic_kernel *kernel);
const char *roof_run_memory_case(const struct roof_case *run, enum roof_level level);

#endif
