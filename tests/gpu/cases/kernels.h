/* The kernels of roof-gpu-cases. C code launches them by address, with cudaLaunchKernel. */
#ifndef ROOF_TESTS_GPU_KERNELS_H
#define ROOF_TESTS_GPU_KERNELS_H

#ifdef __CUDACC__
#define KERNEL __global__
extern "C" {
#else
#define KERNEL
#endif

/*
 * Each adds 1 to `count` values, `rounds` times, in place and with any grid. That is count * rounds
 * FLOPs, and the values tell how often it ran.
 */
KERNEL void count_up(float *values, int count, int rounds);
KERNEL void count_up_aloud(float *values, int count, int rounds);
/* `where` is device memory that holds the values' address. */
KERNEL void count_up_through(float *const *where, int count, int rounds);
KERNEL void count_up_by(float *values, int count, const int *rounds);
/* `rounds` times for each block of its cluster. */
KERNEL void count_up_by_cluster(float *values, int count, int rounds);
/* The same as count_up, and it adds 1 to `launches_seen`, a variable on the device. */
KERNEL void count_up_and_note(float *values, int count, int rounds);
int launches_seen(void);
/* Lets a graph's while node go on until its first value is a multiple of `rounds`. */
KERNEL void loop_until(const float *values, int rounds, unsigned long long condition);

/* Different kernels with the arguments of count_up. */
#define VARIANTS 20
const void *count_up_variant(int index);

/* Adds 1 to `seen` if `flag` becomes `awaited`. It gives up after about two seconds. */
KERNEL void wait_for_flag(const volatile int *flag, int awaited, int *seen);
KERNEL void set_flag(volatile int *flag, int value);

KERNEL void give_up(void);

#ifdef __CUDACC__
}
#endif

#endif
