#include "collector/twins/sass/work.h"

enum {
    FMUL = 0x020,
    FADD = 0x021,
    FFMA = 0x023,
    DMUL = 0x028,
    DADD = 0x029,
    DFMA = 0x02b,
    HADD2 = 0x030,
    HFMA2 = 0x031,
    HMUL2 = 0x032,
    HFMA2_MMA = 0x035,
    HMMA_884 = 0x036,
    IMMA = 0x037,
    HMMA = 0x03c,
    DMMA = 0x03f,
    FFMA2 = 0x049,
    FMUL2 = 0x04a,
    FADD2 = 0x04b,
    QMMA = 0x07a,
    OMMA = 0x07f,
    HGMMA = 0x1f0,
    IGMMA = 0x1f1,
    QGMMA = 0x1f3,

    WARP = 32,
    WARP_GROUP = 128,
};

/* Hopper's instructions for a warp group have M = 64. K is twice as large if A is sparse. */
#define GROUP_PRODUCT(n, k) (2U * 64 * (n) * (k) / WARP_GROUP)
#define PRODUCT(m, n, k) (2U * (m) * (n) * (k) / WARP)

static const struct work simple[] = {
    [FMUL] = {ROOF_FP32, 1},  [FADD] = {ROOF_FP32, 1},      [FFMA] = {ROOF_FP32, 2},
    [DMUL] = {ROOF_FP64, 1},  [DADD] = {ROOF_FP64, 1},      [DFMA] = {ROOF_FP64, 2},
    [HADD2] = {ROOF_FP16, 2}, [HMUL2] = {ROOF_FP16, 2},     [HFMA2] = {ROOF_FP16, 4},
    [FMUL2] = {ROOF_FP32, 2}, [HFMA2_MMA] = {ROOF_FP16, 4}, [FADD2] = {ROOF_FP32, 2},
    [FFMA2] = {ROOF_FP32, 4},
};

static const enum roof_work half_types[] = {ROOF_TENSOR_FP16, ROOF_TENSOR_BF16, ROOF_TENSOR_TF32,
                                            ROOF_WORK_KINDS};

/* It loads a constant, converts, moves, or marks the end of a batch. Or no column is for its type.
 */
static bool is_no_work(instruction word)
{
    switch (get(word, OPCODE)) {
    case HADD2:
        return get(word, SOURCE_A) == RZ ||
               (get(word, SOURCE_B) == RZ && get(word, FORM) == FORM_REGISTERS);
    case HFMA2:
    case HFMA2_MMA:
        return get(word, SOURCE_A) == RZ;
    case HMMA_884: /* the first step stands for all */
        return get(word, BITS(79, 2)) != 0;
    case IMMA: /* on 4 bits */
        return get(word, BITS(83, 2)) != 0;
    case HGMMA:
    case IGMMA:
    case QGMMA:
        return get(word, DESTINATION) == RZ;
    default:
        return false;
    }
}

static struct work of_warp(instruction word)
{
    static const uint32_t hmma[] = {PRODUCT(16, 8, 8), PRODUCT(16, 8, 16), PRODUCT(16, 8, 4),
                                    PRODUCT(16, 8, 32)};
    static const uint32_t imma[] = {PRODUCT(8, 8, 16),  0,
                                    PRODUCT(8, 8, 32),  PRODUCT(8, 8, 64),
                                    PRODUCT(16, 8, 16), PRODUCT(16, 8, 32),
                                    PRODUCT(16, 8, 64), 0};
    static const uint32_t dmma[] = {PRODUCT(8, 8, 4), PRODUCT(16, 8, 4), PRODUCT(16, 8, 8),
                                    PRODUCT(16, 8, 16)};
    static const uint32_t qmma[] = {PRODUCT(16, 8, 16), PRODUCT(16, 8, 32), PRODUCT(16, 8, 64), 0};

    switch (get(word, OPCODE)) {
    case HMMA_884: /* each quarter of the warp has a product of its own */
        return (struct work){ROOF_TENSOR_FP16, has_bit(word, 75) ? 0 : 4 * PRODUCT(8, 8, 4)};
    case HMMA:
        return (struct work){half_types[get(word, BITS(82, 2))],
                             hmma[has_bit(word, 75) + 2 * has_bit(word, 78)]};
    case IMMA:
        return (struct work){ROOF_TENSOR_INT8,
                             imma[has_bit(word, 75) + 2 * get(word, BITS(85, 2))]};
    case DMMA:
        return (struct work){ROOF_TENSOR_FP64, dmma[get(word, BITS(76, 2))]};
    case QMMA: /* with scale factors, it has one shape */
        return (struct work){ROOF_TENSOR_FP8, get(word, FORM) == FORM_REGISTERS
                                                  ? qmma[get(word, BITS(75, 2))]
                                                  : PRODUCT(16, 8, 32) << has_bit(word, 80)};
    default:
        return (struct work){ROOF_TENSOR_FP4, PRODUCT(16, 8, 64) << has_bit(word, 80)};
    }
}

static struct work of_warp_group(instruction word)
{
    static const uint32_t half_k[] = {16, 8, 32, 0};
    uint32_t n = 8 * (get(word, BITS(53, 5)) + 1);
    if (get(word, OPCODE) == HGMMA)
        return (struct work){half_types[get(word, BITS(76, 2))],
                             GROUP_PRODUCT(n, half_k[get(word, BITS(58, 2))])};
    if (get(word, OPCODE) == QGMMA)
        return (struct work){ROOF_TENSOR_FP8, GROUP_PRODUCT(n, 32 << has_bit(word, 58))};

    /* For integers, N is 8, 16, 24 or 32, and then goes in steps of 16. */
    uint32_t rank = get(word, BITS(53, 6)) / 3, k = 32 << get(word, BITS(53, 6)) % 3;
    n = rank < 4 ? 8 * (rank + 1) : 16 * (rank - 1);
    return (struct work){ROOF_TENSOR_INT8, n <= 256 && k <= 64 ? GROUP_PRODUCT(n, k) : 0};
}

bool work_of(instruction word, struct work *work)
{
    unsigned opcode = get(word, OPCODE);
    if (is_no_work(word)) {
        *work = (struct work){0};
        return true;
    }
    if (opcode < sizeof simple / sizeof *simple && simple[opcode].flops)
        *work = simple[opcode];
    else
        *work = opcode >= HGMMA ? of_warp_group(word) : of_warp(word);
    return work->flops && work->kind < ROOF_WORK_KINDS;
}

struct described_work described_work_of(instruction word)
{
    enum {
        TILE = 2 * 16 * 8,
        TYPE_OF_A = 7 << 7,
    };
    const uint32_t longer_k = UINT32_C(1) << 31;
    unsigned descriptor = get(word, BITS(40, 8)) + 1;
    if (has_bit(word, 73))
        return (struct described_work){descriptor, {{{ROOF_TENSOR_FP8, TILE * 32}}}, 1};
    if (has_bit(word, 72))
        return (struct described_work){descriptor, {{{ROOF_TENSOR_INT8, TILE * 32}}}, 1};
    if (has_bit(word, 63))
        return (struct described_work){descriptor,
                                       {{{ROOF_TENSOR_FP4, TILE * 64}, longer_k, 0},
                                        {{ROOF_TENSOR_FP4, TILE * 96}, longer_k, longer_k}},
                                       2};
    return (struct described_work){descriptor,
                                   {{{ROOF_TENSOR_FP16, TILE * 16}, TYPE_OF_A, 0},
                                    {{ROOF_TENSOR_BF16, TILE * 16}, TYPE_OF_A, 1 << 7},
                                    {{ROOF_TENSOR_TF32, TILE * 8}, TYPE_OF_A, 2 << 7}},
                                   3};
}
