/*
 * From Volta on an instruction is 16 bytes. Its low 9 bits name the operation, the next 3 the form
 * of its operands, and bytes 2, 3 and 4 the destination and the first two source registers. The
 * encodings are as nvdisasm -hex prints them; tests/unit checks them against it and what nvcc
 * makes.
 */
#include "collector/code/traits.h"

#include <stdbool.h>

enum {
    INSTRUCTION_BYTES = 16,
    OLDEST_CAPABILITY = 70,
    NEWEST_CAPABILITY = 121,
    ZERO_REGISTER = 0xff,
    FORM_REGISTERS = 1,
    FORM_BLOCK_SCALED = 2, /* of QMMA */
};

enum operation {
    HADD2 = 0x030,
    HFMA2 = 0x031,
    HFMA2_MMA = 0x035,
    HMMA_884 = 0x036,
    IMMA = 0x037,
    HMMA = 0x03c,
    BMMA = 0x03d,
    DMMA = 0x03f,
    QMMA = 0x07a,
    OMMA = 0x07f,
    LDG_256 = 0x17e,
    STG_256 = 0x17f,
    LD = 0x180,
    LDG = 0x181,
    ST = 0x185,
    STG = 0x186,
    ATOM = 0x18a,
    ATOM_CAS = 0x18b,
    SUATOM = 0x193, /* this and SULD work on surfaces, and have four codes each */
    SULD = 0x197,
    ATOM_FLOAT = 0x1a2,
    ATOMG_FLOAT = 0x1a3,
    LDGMC = 0x1a4, /* from a multicast address */
    LDGMC_FLOAT = 0x1a5,
    ATOMG = 0x1a8,
    ATOMG_CAS = 0x1a9,
    LDGSTS = 0x1ae,
    UTMALDG = 0x1b4,
    UTMASTG = 0x1b5,
    UTMAREDG = 0x1b6,
    UTMAPF = 0x1b8,
    UTMACCTL = 0x1b9,
    UBLKCP = 0x1ba,
    UTCMMA = 0x1ea,
    HGMMA = 0x1f0,
    IGMMA = 0x1f1,
    BGMMA = 0x1f2,
    QGMMA = 0x1f3,
};

static unsigned operation_of(const uint8_t *instruction)
{
    return instruction[0] | (instruction[1] & 1U) << 8;
}

static unsigned form_of(const uint8_t *instruction)
{
    return instruction[1] >> 1 & 7;
}

static bool has_bit(const uint8_t *instruction, int bit)
{
    return instruction[bit / 8] >> bit % 8 & 1;
}

/* UTCMMA learns of sparsity at run time. */
static bool is_sparse(const uint8_t *instruction)
{
    switch (operation_of(instruction)) {
    case IMMA:
        return has_bit(instruction, 72);
    case HMMA:
    case HGMMA:
    case IGMMA:
    case QGMMA:
        return has_bit(instruction, 73);
    case QMMA:
    case OMMA:
        return has_bit(instruction, 80);
    default:
        return false;
    }
}

enum sums {
    SUMS_FAST = 1 << 0,
    SUMS_FP32 = 1 << 1,
};

/* How an instruction sums fp16 or fp8 operands; 0 for other types. */
static unsigned sums_of(const uint8_t *instruction)
{
    switch (operation_of(instruction)) {
    case HMMA_884:
        return has_bit(instruction, 76) ? SUMS_FP32 : SUMS_FAST;
    case HMMA: /* bits 82 and 83 choose bf16 and tf32 */
        if (has_bit(instruction, 82) || has_bit(instruction, 83))
            return 0;
        return has_bit(instruction, 76) ? SUMS_FP32 : SUMS_FAST;
    case QMMA:
        return form_of(instruction) != FORM_BLOCK_SCALED && has_bit(instruction, 77) ? SUMS_FP32
                                                                                     : SUMS_FAST;
    default:
        return 0;
    }
}

/* Equal for two tensor instructions only if their types and sparsity are. Never 0. */
static unsigned tensor_type_of(const uint8_t *instruction)
{
    unsigned operation = operation_of(instruction),
             modifiers = instruction[9] | instruction[10] << 8;
    return operation << 16 | (modifiers & (operation == HMMA    ? 0x0c12
                                           : operation == HGMMA ? 0x003a
                                                                : 0xffff));
}

/* Bits 77 to 80 hold a load's ordering and scope. Plain and constant loads may stay in a cache. */
static bool sees_other_writers(const uint8_t *load, int capability)
{
    unsigned ordering = load[9] >> 5 | (load[10] & 1) << 3;
    return capability < 80 ? ordering >= 8 : ordering != 0 && ordering != 4;
}

static unsigned trait_of(const uint8_t *instruction, int capability)
{
    bool first_is_zero = instruction[3] == ZERO_REGISTER;
    bool second_is_zero = instruction[4] == ZERO_REGISTER && form_of(instruction) == FORM_REGISTERS;
    switch (operation_of(instruction)) {
    case HADD2: /* adding zero converts to fp32, negates or moves */
        return first_is_zero || second_is_zero ? 0 : TRAIT_HALF_ADD;
    case HFMA2: /* 0 * 0 + c loads the constant c */
        return first_is_zero ? 0 : TRAIT_HALF_FMA;
    case HFMA2_MMA: /* Blackwell adds integers with this code */
        return first_is_zero || capability >= 100 ? 0 : TRAIT_HALF_FMA;
    case HMMA_884: /* later chips add integers with this code */
        return capability < 80 ? TRAIT_TENSOR : 0;
    case IMMA:
    case HMMA:
    case BMMA:
    case DMMA:
    case QMMA:
    case OMMA:
    case HGMMA:
    case IGMMA:
    case BGMMA:
    case QGMMA:
        return TRAIT_TENSOR;
    case UTCMMA: /* its types are chosen at run time */
        return TRAIT_TENSOR | TRAIT_TENSOR_MIXED;
    case UTMALDG:
    case UTMASTG:
    case UTMAREDG:
    case UTMAPF:
    case UTMACCTL:
        return capability >= 90 ? TRAIT_TENSOR_MAP : 0;
    case LD:
    case LDG:
    case LDG_256:
    case LDGMC:
    case LDGMC_FLOAT:
    case LDGSTS:
    case SULD:
    case SULD + 1:
    case SULD + 2:
    case SULD + 3:
        return sees_other_writers(instruction, capability) ? TRAIT_POLLS : 0;
    case UBLKCP: /* bit 74 makes shared memory its source */
        return !has_bit(instruction, 74) && sees_other_writers(instruction, capability)
                   ? TRAIT_POLLS
                   : 0;
    case ATOM:
    case ATOM_CAS:
    case ATOM_FLOAT:
    case ATOMG_FLOAT:
    case ATOMG:
    case ATOMG_CAS:
    case SUATOM:
    case SUATOM + 1:
    case SUATOM + 2:
    case SUATOM + 3:
        return instruction[2] == ZERO_REGISTER ? 0 : TRAIT_POLLS;
    default:
        return 0;
    }
}

unsigned traits_of_sass(const uint8_t *code, size_t size, int capability)
{
    if (capability < OLDEST_CAPABILITY || capability > NEWEST_CAPABILITY)
        return TRAITS_UNKNOWN;
    unsigned traits = 0, tensor_type = 0, sums = 0;
    bool dense = false;
    for (size_t at = 0; at + INSTRUCTION_BYTES <= size; at += INSTRUCTION_BYTES) {
        const uint8_t *instruction = code + at;
        unsigned trait = trait_of(instruction, capability);
        traits |= trait;
        /* One without a destination only marks the end of a batch. */
        if (trait & TRAIT_TENSOR && instruction[2] != ZERO_REGISTER) {
            traits |=
                tensor_type && tensor_type != tensor_type_of(instruction) ? TRAIT_TENSOR_MIXED : 0;
            tensor_type = tensor_type_of(instruction);
            dense |= capability < 80 || !is_sparse(instruction);
            sums |= sums_of(instruction);
        }
    }
    return traits | (tensor_type && !dense ? TRAIT_TENSOR_SPARSE : 0) |
           (sums == SUMS_FAST ? TRAIT_TENSOR_FAST_SUMS : 0);
}

static struct widths widths_of(const uint8_t *instruction)
{
    /* By bits 73 to 75. The narrow sizes are there with and without a sign. */
    static const uint8_t bytes[] = {1, 1, 2, 2, 4, 8, 16, 16};
    uint8_t width = bytes[instruction[9] >> 1 & 7];
    switch (operation_of(instruction)) {
    case LDG:
    case LDGSTS:
        return (struct widths){width, 0};
    case STG:
        return (struct widths){0, width};
    case LDG_256:
        return (struct widths){32, 0};
    case STG_256:
        return (struct widths){0, 32};
    case LD:
        return (struct widths){WIDTH_UNKNOWN, 0};
    case ST:
        return (struct widths){0, WIDTH_UNKNOWN};
    default:
        return (struct widths){0, 0};
    }
}

struct widths widths_of_sass(const uint8_t *code, size_t size, int capability)
{
    if (capability < OLDEST_CAPABILITY || capability > NEWEST_CAPABILITY)
        return (struct widths){WIDTH_UNKNOWN, WIDTH_UNKNOWN};
    struct widths widths = {0, 0};
    for (size_t at = 0; at + INSTRUCTION_BYTES <= size; at += INSTRUCTION_BYTES)
        widths = widths_of_either(widths, widths_of(code + at));
    return widths;
}
