#include "roofline/model/ceilings.h"

#include <math.h>

#include "roofline/model/products.h"

const char *const roof_work_names[ROOF_WORK_KINDS] = {
    "fp64",        "fp32",        "fp16",       "tensor_fp64", "tensor_tf32",
    "tensor_fp16", "tensor_bf16", "tensor_fp8", "tensor_fp4",  "tensor_int8",
};
const char *const roof_level_names[ROOF_LEVELS] = {"dram", "l2", "l1"};

struct roof_ceilings roof_ceilings_unknown(void)
{
    struct roof_ceilings ceilings = {0};
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
        ceilings.gflops_per_s[kind] = NAN;
    for (int level = 0; level < ROOF_LEVELS; level++)
        ceilings.gb_per_s[level] = NAN;
    return ceilings;
}

struct roof_ceilings roof_ceilings_theoretical(const struct roof_gpu_spec *gpu)
{
    struct roof_ceilings ceilings = roof_ceilings_unknown();
    /* The driver reports half the transfer rate, for every kind of memory. */
    double dram = 2 * gpu->memory_clock_mhz / 1e3 * gpu->memory_bus_bits / 8;
    if (dram > 0)
        ceilings.gb_per_s[ROOF_DRAM] = dram;

    bool known;
    const struct roof_product *product = roof_product_find(gpu, &known);
    double sm_giga_clocks = gpu->sm_count * gpu->sm_clock_mhz / 1e3;
    if (!product || !(sm_giga_clocks > 0))
        return ceilings;
    ceilings.gb_per_s[ROOF_L1] = product->l1_bytes * sm_giga_clocks;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (product->work[kind] > 0) {
            ceilings.gflops_per_s[kind] = product->work[kind] * sm_giga_clocks;
            ceilings.guessed |= known ? 0 : 1U << kind;
        }
    }
    ceilings.slow_fp32_sums = product->marks & ROOF_SLOW_FP32_SUMS;
    return ceilings;
}

static bool depends_on_sums(const struct roof_ceilings *ceilings, int kind)
{
    return ceilings->slow_fp32_sums && (kind == ROOF_TENSOR_FP16 || kind == ROOF_TENSOR_FP8);
}

/* A GeForce card runs well above its nominal clock, by as much as its fp32 rate shows. */
static double at_measured_clock(const struct roof_ceilings *theoretical,
                                const struct roof_ceilings *measured, int kind)
{
    double speed = measured->gflops_per_s[ROOF_FP32] / theoretical->gflops_per_s[ROOF_FP32];
    return theoretical->gflops_per_s[kind] * (speed > 0 ? speed : 1);
}

bool roof_ceilings_measured_fast_sums(const struct roof_ceilings *theoretical,
                                      const struct roof_ceilings *measured, int kind)
{
    return depends_on_sums(theoretical, kind) &&
           measured->gflops_per_s[kind] > M_SQRT2 * at_measured_clock(theoretical, measured, kind);
}

void roof_ceilings_take_measured(struct roof_ceilings *ceilings,
                                 const struct roof_ceilings *measured)
{
    const struct roof_ceilings theoretical = *ceilings;
    for (int level = 0; level < ROOF_LEVELS; level++) {
        if (measured->gb_per_s[level] > 0)
            ceilings->gb_per_s[level] = measured->gb_per_s[level];
    }
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (roof_ceilings_measured_fast_sums(&theoretical, measured, kind)) {
            ceilings->gflops_per_s[kind] = at_measured_clock(&theoretical, measured, kind);
        } else if (measured->gflops_per_s[kind] > 0) {
            ceilings->gflops_per_s[kind] = measured->gflops_per_s[kind];
            ceilings->guessed &= ~(1U << kind);
        }
    }
}

struct roof_ceilings roof_ceilings_of_kernel(const struct roof_ceilings *gpu,
                                             struct roof_kernel_facts facts)
{
    struct roof_ceilings ceilings = *gpu;
    double share = facts.sm_share > 0 && facts.sm_share < 1 ? facts.sm_share : 1;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        bool sparse = facts.sparse && roof_work_is_tensor(kind) && kind != ROOF_TENSOR_FP64;
        bool fast = facts.fast_sums && depends_on_sums(gpu, kind);
        ceilings.gflops_per_s[kind] *= share * (sparse ? 2 : 1) * (fast ? 2 : 1);
    }
    ceilings.gb_per_s[ROOF_L1] *= share;
    /* Any SM reaches all of L2 and DRAM, but through a port of half L1's width. */
    double ports = ceilings.gb_per_s[ROOF_L1] / 2;
    for (int level = ROOF_DRAM; share < 1 && level < ROOF_L1; level++) {
        if (ports < ceilings.gb_per_s[level])
            ceilings.gb_per_s[level] = ports;
    }
    return ceilings;
}
