// Compiled as relocatable code, which has addresses in its instructions. These kernels are never
// run.
#include <cstdio>

#define KERNEL extern "C" __global__ void

__device__ int counter;
// tests/twins/fixtures.c finds no variable with such a name.
__device__ int hidden_counter;

__device__ __noinline__ float square(float x)
{
    return x * x;
}

__device__ float (*chosen)(float) = square;

KERNEL count_and_print(int *out)
{
    *out = counter++;
    printf("counted\n");
}

KERNEL count_hidden(int *out)
{
    *out = hidden_counter++;
}

KERNEL call_directly(float *out)
{
    *out = square(*out);
}

KERNEL call_by_pointer(float *out)
{
    *out = chosen(*out);
}
