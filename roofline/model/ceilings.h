/* The kinds of work and the memory levels, and the most that a GPU can do of each. */
#ifndef ROOF_MODEL_CEILINGS_H
#define ROOF_MODEL_CEILINGS_H

#include <stdbool.h>

enum roof_work {
    ROOF_FP64,
    ROOF_FP32,
    ROOF_FP16,
    ROOF_TENSOR_FP64,
    ROOF_TENSOR_TF32,
    ROOF_TENSOR_FP16,
    ROOF_TENSOR_BF16,
    ROOF_TENSOR_FP8,
    ROOF_TENSOR_FP4,
    ROOF_TENSOR_INT8,
    ROOF_WORK_KINDS
};

enum roof_level {
    ROOF_DRAM,
    ROOF_L2,
    ROOF_L1,
    ROOF_LEVELS
};

/* As in the column names: "fp32", "tensor_bf16"; "dram", "l2". */
extern const char *const roof_work_names[ROOF_WORK_KINDS];
extern const char *const roof_level_names[ROOF_LEVELS];

static inline bool roof_work_is_tensor(int kind)
{
    return kind >= ROOF_TENSOR_FP64;
}

/* NaN where the GPU has no such unit or its rate is unknown. fp16 and fp8 are summed in fp32. */
struct roof_ceilings {
    double gflops_per_s[ROOF_WORK_KINDS];
    double gb_per_s[ROOF_LEVELS];
    /* The rest has no columns in the CSV. */
    unsigned guessed;    /* a bit for each kind of work whose rate is that of a similar product */
    bool slow_fp32_sums; /* other sums double the rates of tensor fp16 and fp8 */
};

/* What the driver says about a GPU. */
struct roof_gpu_spec {
    const char *name;
    int major, minor;
    int sm_count;
    double sm_clock_mhz;
    double memory_clock_mhz;
    int memory_bus_bits;
};

struct roof_ceilings roof_ceilings_unknown(void);

/* Units times clock, for dense operands. L2 has no published rate and stays unknown. */
struct roof_ceilings roof_ceilings_theoretical(const struct roof_gpu_spec *gpu);

/*
 * Whether a measured rate was reached with faster sums than fp32. cuBLASLt chooses the
 * instructions, so only the rate can tell: it is then nearer to twice the theoretical one than to
 * that itself.
 */
bool roof_ceilings_measured_fast_sums(const struct roof_ceilings *theoretical,
                                      const struct roof_ceilings *measured, int kind);

/* Replaces theoretical ceilings by those that were measured. */
void roof_ceilings_take_measured(struct roof_ceilings *ceilings,
                                 const struct roof_ceilings *measured);

/* What moves one kernel's roof away from its GPU's. All zeros stand for an ordinary kernel. */
struct roof_kernel_facts {
    bool sparse;     /* all its tensor instructions take 2:4 sparse operands */
    bool fast_sums;  /* all its fp16 and fp8 tensor instructions sum in fp16 or are block-scaled */
    double sm_share; /* of the GPU's SMs, if its context has only some */
};

/* Sparse work is taken to be counted as the dense product that it stands for. */
struct roof_ceilings roof_ceilings_of_kernel(const struct roof_ceilings *gpu,
                                             struct roof_kernel_facts facts);

#endif
