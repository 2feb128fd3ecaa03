#include "benchmarks/programs/steps.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "kernels/common/program.h"

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* See ../turns.py. */
static void end_turn(double seconds)
{
    printf("step_seconds=%.9f\n", seconds);
    roof_flush_output();
    getchar();
    /* The GPU's change of process is no part of the step. */
    static void *word;
    word = word ? word : roof_device_zeros(1);
    ROOF_CHECK(cudaMemset(word, 0, 1));
    ROOF_CHECK(cudaDeviceSynchronize());
}

double steady_step_seconds(void (*step)(void *), void *state, long long steps)
{
    double *seconds = calloc(steps, sizeof *seconds);
    if (!seconds)
        err(ROOF_EXIT_UNAVAILABLE, "%lld steps", steps);
    for (long long i = 0; i < steps; i++) {
        double start = now();
        step(state);
        ROOF_CHECK(cudaDeviceSynchronize());
        seconds[i] = now() - start;
        if (getenv("STEP_TURNS"))
            end_turn(seconds[i]);
    }
    long long early = steps / 2, late = steps - early;
    qsort(seconds + early, late, sizeof *seconds, by_value);
    double median = seconds[early + late / 2];
    free(seconds);
    return median;
}
