/* The current GPU, as far as it decides which kernels to run and how large. */
#ifndef ROOF_KERNELS_WORK_GPU_H
#define ROOF_KERNELS_WORK_GPU_H

#include <cuda_runtime_api.h>

#include "roofline/model/ceilings.h"

struct roof_gpu {
    struct cudaDeviceProp properties;
    struct roof_gpu_spec spec; /* its name points into `properties` */
};

/* What a kernel reads and what it writes, on the device. Sizes are multiples of 8. */
struct roof_operands {
    void *input, *output;
    size_t input_bytes, output_bytes;
};

/* The index of the visible GPU that a number or a UUID names. */
int roof_gpu_find(const char *name);

struct roof_uuid {
    char text[48];
};

/* As in the CSV. */
struct roof_uuid roof_gpu_uuid(const struct cudaDeviceProp *properties);

/* Makes the device current, and describes it. */
void roof_gpu_open(struct roof_gpu *gpu, int index);

/* NULL, or why a kind of work can't be run here. cuBLASLt may still refuse a tensor type. */
const char *roof_gpu_lacks(const struct roof_gpu *gpu, enum roof_work kind);

size_t roof_gpu_free_bytes(void);

/*
 * A buffer size that leaves L2 no chance: `multiple` times its size, from 256 MiB to 4 GiB, and
 * half the free memory at most. It is a whole, even number of every kernel's tiles.
 */
size_t roof_gpu_dram_working_set(const struct roof_gpu *gpu, int multiple);

#endif
