/* Kernels whose work is known exactly. They are launched on the default stream. */
#ifndef ROOF_KERNELS_WORK_KERNELS_H
#define ROOF_KERNELS_WORK_KERNELS_H

#include <cuda_runtime_api.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Arithmetic ------------------------------------------------------------------------------- */

/* How long the first thread ran, by the SM's clock and by the GPU's timer. */
struct roof_stopwatch {
    unsigned long long cycles, nanoseconds;
};

struct roof_arithmetic_job {
    int blocks, threads, rounds;
    void *values;                     /* on the device: 8 bytes for each thread */
    struct roof_stopwatch *stopwatch; /* on the device */
};

struct roof_arithmetic_kernel {
    int work;   /* an enum roof_work */
    int chains; /* independent chains in a thread */
    int flops;  /* of one thread in one round */
    cudaError_t (*launch)(const struct roof_arithmetic_job *job);
};

/* Nothing but fused multiply-adds, for speed. Each list ends with an entry of zeros. */
extern const struct roof_arithmetic_kernel roof_fma_kernels[];
/* One for each precision, using every operation that is counted. */
extern const struct roof_arithmetic_kernel roof_mixed_kernels[];
/* Its FLOPs are those of the dense product. Code for before Ampere gives cudaErrorNotSupported. */
extern const struct roof_arithmetic_kernel roof_sparse_kernel;
/* The same for code from before Volta. */
extern const struct roof_arithmetic_kernel roof_dense_kernel;
/* Its threads take different paths; `flops` is their mean. */
extern const struct roof_arithmetic_kernel roof_branches_kernel;

/* Memory ----------------------------------------------------------------------------------- */

#define ROOF_MEMORY_THREADS 256
/* A multiple of every kernel's tile. */
#define ROOF_LARGEST_TILE 32768

enum roof_access {
    ROOF_READ, /* these three go once through the buffer; the blocks share out its tiles */
    ROOF_WRITE,
    ROOF_COPY,
    ROOF_REREAD_L2, /* each block reads one tile in every round, past L1 or from it */
    ROOF_REREAD_L1,
};

struct roof_memory_job {
    int blocks, rounds;
    size_t tiles;
    void *from, *to; /* on the device; `from` holds zeros, unless it is copied */
};

struct roof_memory_kernel {
    enum roof_access access;
    int width;      /* bytes in one load or store */
    int tile_bytes; /* what a block has in flight */
    cudaError_t (*launch)(const struct roof_memory_job *job);
};

/* The first entry for an access is the plainest. The list ends with an entry of zeros. */
extern const struct roof_memory_kernel roof_memory_kernels[];

#ifdef __cplusplus
}
#endif

#endif
