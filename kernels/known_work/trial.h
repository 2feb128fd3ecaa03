/* Launches a case's kernel in its NVTX range, and for twins verifies what it computes. */
#ifndef ROOF_KERNELS_KNOWN_WORK_TRIAL_H
#define ROOF_KERNELS_KNOWN_WORK_TRIAL_H

#include "kernels/known_work/cases.h"

struct roof_trial {
    cudaError_t (*launch)(const void *job);
    const void *job;
    struct roof_operands operands;
};

/*
 * Returns the error of a kernel that can't be launched here.
 *
 * For twins the operands get varied values, and a first launch outside the range, which the
 * collector must leave alone, gives the right result. A launch in the range that differs from it in
 * any bit, fails or hangs ends the program with ROOF_EXIT_FAILED_CHECK.
 */
cudaError_t roof_trial_run(const struct roof_case *run, const struct roof_trial *trial);

#endif
