#include "kernels/common/program.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

void roof_check_cuda(cudaError_t result, const char *call)
{
    if (result == cudaErrorNoKernelImageForDevice || result == cudaErrorUnsupportedPtxVersion)
        errx(ROOF_EXIT_UNAVAILABLE, "built for another GPU; build again here, or with "
                                    "-DROOF_CUDA_ARCH=all-major");
    if (result != cudaSuccess)
        errx(ROOF_EXIT_UNAVAILABLE, "%s: %s", call, cudaGetErrorString(result));
}

int roof_count_devices(void)
{
    int count = 0, driver = 0;
    cudaError_t result = cudaGetDeviceCount(&count);
    if (result != cudaSuccess && (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0))
        errx(ROOF_EXIT_UNAVAILABLE, "no GPU to run on: there is no NVIDIA driver (libcuda.so.1)");
    if (result != cudaSuccess)
        errx(ROOF_EXIT_UNAVAILABLE,
             "no GPU to run on: %s (driver for CUDA %d.%d, built with %d.%d)",
             cudaGetErrorString(result), driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000,
             CUDART_VERSION % 1000 / 10);
    return count;
}

void roof_use_device(int index)
{
    int count = roof_count_devices();
    if (index >= count)
        errx(ROOF_EXIT_USAGE, "there is no device %d: %d visible, numbered from 0", index, count);
    ROOF_CHECK(cudaSetDevice(index));
}

void *roof_device_zeros(size_t bytes)
{
    void *memory = NULL;
    ROOF_CHECK(cudaMalloc(&memory, bytes));
    ROOF_CHECK(cudaMemset(memory, 0, bytes));
    ROOF_CHECK(cudaDeviceSynchronize());
    return memory;
}

long long roof_parse_count(const char *name, const char *text, long long least, long long most)
{
    char *end;
    long long value = strtoll(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        errx(ROOF_EXIT_USAGE, "%s takes a whole number from %lld to %lld, not \"%.40s\"", name,
             least, most, text);
    return value;
}

void roof_flush_output(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        err(ROOF_EXIT_USAGE, "standard output");
}
