#include "collector/twins/sass/operations.h"

#include <stddef.h>

enum {
    CALL_RELATIVE = 0x144,
    BSSY = 0x145,
    WARPSYNC = 0x148,
    EXIT = 0x14d,
    BMOV_FROM_BARRIER = 0x155,
    BMOV_TO_BARRIER = 0x156,
    LDCU = 0x1ac,

    FORM_CONSTANT_C = 3,
    FORM_CONSTANT_B = 5,
    SIZE_64 = 5,
};

/* clang-format off */
static const struct operation operations[] = {
    {0x001, "PMTRIG", 0},
    {0x002, "MOV", R},
    {0x003, "P2R", R},
    {0x004, "R2P", ALL_P},
    {0x005, "CS2R", R},
    {0x006, "VOTE", R | P},
    {0x007, "SEL", R},
    {0x008, "FSEL", R},
    {0x009, "FMNMX", R},
    {0x00a, "FSET", R},
    {0x00b, "FSETP", P | Q},
    {0x00c, "ISETP", P | Q},
    {0x00f, "VIMNMX3", R | P | Q, .since = HOPPER},
    {0x010, "IADD3", R | P | Q},
    {0x011, "LEA", R | P},
    {0x012, "LOP3", R | P},
    {0x013, "IABS", R},
    {0x014, "VABSDIFF", R | P},
    {0x015, "VABSDIFF4", R | P},
    {0x016, "PRMT", R},
    {0x017, "IMNMX", R, .before = BLACKWELL},
    {0x017, "IMNMX", R | P | Q, .since = BLACKWELL},
    {0x019, "SHF", R},
    {0x01a, "SGXT", R},
    {0x01b, "BMSK", R},
    {0x01c, "PLOP3", P | Q},
    {0x01d, "PLOP3", P | Q},
    {0x01e, "PLOP3", P | Q},
    {0x01f, "PLOP3", P | Q},
    {0x020, "FMUL", R, WORKS},
    {0x021, "FADD", R, WORKS},
    {0x022, "FSWZADD", R},
    {0x023, "FFMA", R, WORKS},
    {0x024, "IMAD", R},
    {0x025, "IMAD", R | WIDE | P},
    {0x026, "IDP", R},
    {0x027, "IMAD", R | P},
    {0x028, "DMUL", R | WIDE | DOUBLE_UNIT, WORKS},
    {0x029, "DADD", R | WIDE | DOUBLE_UNIT, WORKS},
    {0x02a, "DSETP", P | Q | DOUBLE_UNIT},
    {0x02b, "DFMA", R | WIDE | DOUBLE_UNIT, WORKS},
    {0x02d, "PREEXIT", 0, .since = HOPPER},
    {0x02e, "ACQBULK", 0, .since = HOPPER},
    {0x02f, "ELECT", UR | P, .since = HOPPER},
    {0x030, "HADD2", R | HALF_UNIT, WORKS},
    {0x031, "HFMA2", R | HALF_UNIT, WORKS},
    {0x032, "HMUL2", R | HALF_UNIT, WORKS},
    {0x033, "HSET2", R | HALF_UNIT},
    {0x034, "HSETP2", P | Q | HALF_UNIT},
    {0x035, "HFMA2", R | HALF_UNIT, WORKS, AMPERE, BLACKWELL},
    {0x035, "IADD", R | P, .since = BLACKWELL_DESKTOP},
    {0x036, "HMMA", R | WIDE | TENSOR_UNIT, WORKS, .before = AMPERE},
    {0x036, "VIADD", R, .since = HOPPER},
    {0x037, "IMMA", R | WIDE | TENSOR_UNIT, WORKS},
    {0x038, "I2I", R},
    {0x039, "I2IP", R},
    {0x03a, "MOVM", R | LATE},
    {0x03b, "LDSM", R | A},
    {0x03c, "HMMA", R | WIDE | TENSOR_UNIT, WORKS},
    {0x03d, "BMMA", R | WIDE | TENSOR_UNIT},
    {0x03e, "F2FP", R},
    {0x03f, "DMMA", R | WIDE | LATE, WORKS},
    {0x040, "HMNMX2", R},
    {0x043, "F2IP", R},
    {0x044, "STSM", A | B},
    {0x045, "I2FP", R},
    {0x046, "VIADDMNMX", R | P, .since = HOPPER},
    {0x047, "VHMNMX", R, .since = HOPPER},
    {0x048, "VIMNMX", R | P | Q, .since = HOPPER},
    {0x049, "FFMA2", R | WIDE, WORKS, BLACKWELL, BLACKWELL_DESKTOP},
    {0x049, "UVIADD", UR, .since = BLACKWELL_DESKTOP},
    {0x04a, "FMUL2", R | WIDE, WORKS, BLACKWELL, BLACKWELL_DESKTOP},
    {0x04a, "UVIMNMX", UR, .since = BLACKWELL_DESKTOP},
    {0x04b, "FADD2", R | WIDE, WORKS, BLACKWELL, BLACKWELL_DESKTOP},
    {0x04c, "UVIRTCOUNT", 0, .since = BLACKWELL},
    {0x04d, "UIABS", UR, .since = BLACKWELL_DESKTOP},
    {0x04e, "UI2I", UR, .since = BLACKWELL_DESKTOP},
    {0x04f, "UI2IP", UR, .since = BLACKWELL_DESKTOP},
    {0x050, "UFMNMX", UR, .since = BLACKWELL_DESKTOP},
    {0x051, "UFSEL", UR, .since = BLACKWELL_DESKTOP},
    {0x052, "UFSET", UR, .since = BLACKWELL_DESKTOP},
    {0x053, "UFSETP", 0, .since = BLACKWELL_DESKTOP},
    {0x054, "UFADD", UR, .since = BLACKWELL_DESKTOP},
    {0x055, "UFFMA", UR, .since = BLACKWELL_DESKTOP},
    {0x056, "UFMUL", UR, .since = BLACKWELL_DESKTOP},
    {0x059, "UF2IP", UR, .since = BLACKWELL_DESKTOP},
    {0x05a, "UI2F", UR, .since = BLACKWELL_DESKTOP},
    {0x05b, "UF2F", UR, .since = BLACKWELL_DESKTOP},
    {0x05c, "UF2I", UR, .since = BLACKWELL_DESKTOP},
    {0x05d, "UFRND", UR, .since = BLACKWELL_DESKTOP},
    {0x05e, "UI2FP", UR, .since = BLACKWELL_DESKTOP},
    {0x076, "FMNMX3", R, .since = BLACKWELL},
    {0x077, "ACQSHMINIT", 0, .since = BLACKWELL},
    {0x07a, "QMMA", R | WIDE | TENSOR_UNIT, WORKS},
    {0x07f, "OMMA", R | WIDE | TENSOR_UNIT, WORKS, .since = BLACKWELL_DESKTOP},

    {0x082, "UMOV", UR, .before = BLACKWELL},
    {0x082, "UMOV", UR | WIDE, .since = BLACKWELL},
    {0x083, "UP2UR", UR},
    {0x084, "UR2UP", 0},
    {0x085, "UIMNMX", UR | WIDE, .since = BLACKWELL},
    {0x086, "VOTEU", UR},
    {0x087, "USEL", UR, .before = BLACKWELL},
    {0x087, "USEL", UR | WIDE, .since = BLACKWELL},
    {0x08c, "UISETP", 0},
    {0x090, "UIADD3", UR},
    {0x091, "ULEA", UR},
    {0x092, "ULOP3", UR},
    {0x096, "UPRMT", UR},
    {0x097, "UIADD3", UR | WIDE},
    {0x099, "USHF", UR},
    {0x09a, "USGXT", UR},
    {0x09b, "UBMSK", UR},
    {0x09c, "UPLOP3", 0},
    {0x09d, "UPLOP3", 0},
    {0x09e, "UPLOP3", 0},
    {0x09f, "UPLOP3", 0},
    {0x0a4, "UIMAD", UR},
    {0x0a5, "UIMAD", UR | WIDE},
    {0x0a6, "UIMAD", UR, .since = BLACKWELL},
    {0x0b9, "ULDC", UR | SIZED, .before = BLACKWELL},
    {0x0ba, "UF2FP", UR},
    {0x0bb, "ULDC", UR | SIZED, .before = BLACKWELL},
    {0x0bc, "UCLEA", UR | WIDE},
    {0x0bd, "UFLO", UR},
    {0x0be, "UBREV", UR},
    {0x0bf, "UPOPC", UR},
    {0x0ca, "R2UR", UR | P, .since = HOPPER},
    {0x0cb, "CS2UR", UR | WIDE, .since = BLACKWELL},
    {0x0cc, "CREDUX", UR, .since = BLACKWELL},

    {0x100, "FLO", R | P | LATE},
    {0x101, "BREV", R | LATE},
    {0x102, "FCHK", P},
    {0x104, "F2F", R | LATE},
    {0x105, "F2I", R | LATE},
    {0x106, "I2F", R | LATE},
    {0x107, "FRND", R | LATE},
    {0x108, "MUFU", R | LATE},
    {0x109, "POPC", R | LATE},
    {0x110, "F2F", R | LATE},
    {0x111, "F2I", R | LATE},
    {0x112, "I2F", R | LATE},
    {0x113, "FRND", R | WIDE | LATE},
    {0x118, "NOP", 0},
    {0x119, "S2R", R | LATE},
    {0x11a, "DEPBAR", 0, COUNTS_PENDING},
    {0x11b, "ENDCOLLECTIVE", CLOSES, .since = HOPPER},
    {0x11c, "B2R", R | P | LATE},
    {0x11d, "BAR", 0},

    {0x13f, "CCTL", 0, .since = BLACKWELL},
    {0x140, "CCTL", 0, .since = BLACKWELL},
    {0x141, "BSYNC", 0},
    {0x142, "BREAK", 0},
    {0x143, "CALL", 0, CALLS_OUT},
    {0x144, "CALL", 0, BRANCHES},
    {0x145, "BSSY", 0, NAMES_MEETING_PLACE},
    {0x146, "YIELD", 0},
    {0x147, "BRA", 0, BRANCHES},
    {0x148, "WARPSYNC", 0},
    {0x149, "BRX", 0, BRANCHES_BY_TABLE},
    {0x14d, "EXIT", 0, EXITS},
    {0x14e, "LEPC", R | WIDE, READS_ITS_ADDRESS},
    {0x150, "RET", 0, RETURNS},
    {0x152, "RPCMOV", OPENS},
    {0x153, "RPCMOV", R | CLOSES},
    {0x155, "BMOV", R | LATE},
    {0x156, "BMOV", 0},
    {0x158, "BRXU", 0, BRANCHES_BY_TABLE},
    {0x15c, "BPT", 0},
    {0x15d, "NANOSLEEP", 0},
    {0x15e, "WARPGROUPSET", 0, .since = HOPPER, .before = BLACKWELL},

    /* Textures have a second destination in the place of source C. */
    {0x160, "TEX", R | P | A | B | C, ACCESSES_UNSEEN},
    {0x161, "TEX", R | P | A | B | C, ACCESSES_UNSEEN},
    {0x163, "TLD4", R | P | A | B | C, ACCESSES_UNSEEN},
    {0x164, "TLD4", R | P | A | B | C, ACCESSES_UNSEEN},
    {0x166, "TLD", R | P | A | B | C, ACCESSES_UNSEEN},
    {0x167, "TLD", R | P | A | B | C, ACCESSES_UNSEEN},
    {0x16c, "TXD", R | P | A | B | C, ACCESSES_UNSEEN},
    {0x16d, "TXD", R | P | A | B | C, ACCESSES_UNSEEN},

    {0x17e, "LDG", R | WIDE | A | C, ACCESSES, .since = BLACKWELL},
    {0x17f, "STG", A | B | D, ACCESSES, .since = BLACKWELL},
    {0x180, "LD", R | SIZED | A, ACCESSES},
    {0x181, "LDG", R | SIZED | P | A, ACCESSES},
    {0x182, "LDC", R | SIZED | A},
    {0x183, "LDL", R | SIZED | A},
    {0x184, "LDS", R | SIZED | A},
    {0x185, "ST", A | B | C, ACCESSES},
    {0x186, "STG", A | B, ACCESSES},
    {0x187, "STL", A | B},
    {0x188, "STS", A | B},
    {0x189, "SHFL", R | P | A},
    {0x18a, "ATOM", R | P | A | B, ACCESSES},
    {0x18b, "ATOM", R | P | A | B | C, ACCESSES},
    {0x18c, "ATOMS", R | A | B},
    {0x18d, "ATOMS", R | P | A | B | C},
    {0x18e, "RED", A | B, ACCESSES, .before = HOPPER},
    {0x18e, "REDG", A | B, ACCESSES, .since = HOPPER},
    {0x18f, "CCTL", 0},
    {0x190, "CCTLL", 0},
    {0x192, "MEMBAR", 0},
    {0x197, "SULD", R | P | A | C, ACCESSES_UNSEEN},
    {0x198, "SULD", R | P | A | C, ACCESSES_UNSEEN},
    {0x199, "SULD", R | SIZED | P | A | C, ACCESSES_UNSEEN},
    {0x19a, "SULD", R | SIZED | P | A | C, ACCESSES_UNSEEN},
    {0x19b, "SUST", A | B | C, ACCESSES_UNSEEN},
    {0x19c, "SUST", A | B | C, ACCESSES_UNSEEN},
    {0x19d, "SUST", A | B | C, ACCESSES_UNSEEN},
    {0x19e, "SUST", A | B | C, ACCESSES_UNSEEN},
    {0x1a1, "MATCH", R | P | LATE},
    {0x1a2, "ATOM", R | P | A | B, ACCESSES, .since = HOPPER},
    {0x1a3, "ATOMG", R | P | A | B, ACCESSES, .since = HOPPER},
    {0x1a5, "LDGMC", R | A, ACCESSES_UNSEEN, .since = HOPPER},
    {0x1a6, "REDG", A | B, ACCESSES, .since = HOPPER},
    {0x1a7, "SYNCS", R | P | A | B, .since = HOPPER},
    {0x1a8, "ATOMG", R | P | A | B, ACCESSES},
    {0x1a9, "ATOMG", R | P | A | B | C, ACCESSES},
    {0x1aa, "QSPC", R | P | LATE},
    {0x1ab, "ERRBAR", 0},
    {0x1ac, "LDCU", UR | SIZED, .since = BLACKWELL},
    {0x1ae, "LDGSTS", A | D, ACCESSES},
    {0x1af, "LDGDEPBAR", 0},
    {0x1b0, "ARRIVES", 0},
    {0x1b1, "SYNCS", 0, .since = HOPPER},
    {0x1b2, "SYNCS", UR | WIDE, .since = HOPPER},
    {0x1b4, "UTMALDG", UNIFORM_GUARD, MOVES_TILE, .since = HOPPER},
    {0x1b5, "UTMASTG", UNIFORM_GUARD, MOVES_TILE, .since = HOPPER},
    {0x1b6, "UTMAREDG", UNIFORM_GUARD, MOVES_TILE, .since = HOPPER},
    {0x1b7, "UTMACMDFLUSH", 0, .since = HOPPER},
    {0x1b8, "UTMAPF", 0, .since = HOPPER},
    {0x1b9, "UTMACCTL", 0, .since = HOPPER},
    {0x1ba, "UBLKCP", UNIFORM_GUARD, ACCESSES_UNSEEN, .since = HOPPER},
    {0x1bb, "UBLKRED", UNIFORM_GUARD, ACCESSES_UNSEEN, .since = HOPPER},
    {0x1bc, "UBLKPF", 0, .since = HOPPER},
    {0x1bd, "STAS", A | B, .since = HOPPER},
    {0x1be, "REDAS", A | B, .since = HOPPER},
    {0x1c2, "R2UR", UR | P, .before = HOPPER},
    {0x1c3, "S2UR", UR},
    {0x1c4, "REDUX", UR},
    {0x1c5, "WARPGROUP", 0, .since = HOPPER},
    {0x1c6, "FENCE", 0, .since = HOPPER},
    {0x1c7, "UCGABAR", 0, .since = HOPPER},
    {0x1c8, "USETMAXREG", 0, SETS_REGISTER_COUNT, .since = HOPPER},
    {0x1c9, "USETSHMSZ", 0, .since = HOPPER},
    {0x1ca, "UGETNEXTWORKID", 0, .since = BLACKWELL},
    {0x1cb, "UMEMSETS", 0, .since = BLACKWELL},
    {0x1e3, "UTCATOMSWS", UR, .since = BLACKWELL},
    {0x1e6, "UTCSHIFT", 0, .since = BLACKWELL},
    {0x1e7, "UTCCP", 0, .since = BLACKWELL},
    {0x1e9, "UTCBAR", 0, .since = BLACKWELL},
    {0x1ea, "UTCMMA", UNIFORM_GUARD, WORKS_AS_DESCRIBED, .since = BLACKWELL},
    {0x1ed, "STTM", B, .since = BLACKWELL},
    {0x1ee, "LDTM", R | LATE, .since = BLACKWELL},
    {0x1f0, "HGMMA", R | WIDE, WORKS, HOPPER, BLACKWELL},
    {0x1f1, "IGMMA", R | WIDE, WORKS, HOPPER, BLACKWELL},
    {0x1f2, "BGMMA", R | WIDE, PLAIN, HOPPER, BLACKWELL},
    {0x1f3, "QGMMA", R | WIDE, WORKS, HOPPER, BLACKWELL},
};
/* clang-format on */

void instruction_set_init(struct instruction_set *set, int capability)
{
    *set = (struct instruction_set){.capability = capability};
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        const struct operation *operation = &operations[i];
        if (capability >= operation->since &&
            (!operation->before || capability < operation->before))
            set->by_opcode[operation->opcode] = operation;
    }
}

const struct operation *operation_of(const struct instruction_set *set, instruction word)
{
    /* A call through a function pointer goes to the start of a function, as a return goes back. */
    static const struct operation indirect_call = {CALL_RELATIVE, "CALL", 0, RETURNS};
    static const struct operation collective = {WARPSYNC, "WARPSYNC", OPENS, BRANCHES};

    const struct operation *usual = set->by_opcode[get(word, OPCODE)];
    switch (get(word, OPCODE)) {
    case CALL_RELATIVE:
        return get(word, FORM) == FORM_REGISTERS || has_bit(word, HAS_UNIFORM) ? &indirect_call
                                                                               : usual;
    case WARPSYNC:
        return set->capability >= HOPPER && has_bit(word, 86) ? &collective : usual;
    case EXIT: /* with a modifier, it is part of a trap handler */
        return get(word, BITS(84, 3)) ? NULL : usual;
    case BMOV_FROM_BARRIER: /* in its other forms, to another one */
        return get(word, FORM) == FORM_REGISTERS ? usual : set->by_opcode[BMOV_TO_BARRIER];
    case LDCU: /* its other forms read global memory, or have two destinations */
        return get(word, FORM) == FORM_CONSTANT_C ? usual : NULL;
    default:
        return usual;
    }
}

static unsigned registers_written(const struct operation *operation, instruction word)
{
    unsigned size = get(word, DATA_SIZE);
    if (has_effect(operation, SIZED))
        return size < SIZE_64 ? 1 : size == SIZE_64 ? 2 : 4;
    return has_effect(operation, WIDE) && get(word, DESTINATION) % 2 == 0 ? 2 : 1;
}

bool writes_register(const struct operation *operation, instruction word, unsigned number)
{
    return has_effect(operation, R) &&
           number - get(word, DESTINATION) < registers_written(operation, word);
}

uint64_t uniforms_written(const struct operation *operation, instruction word)
{
    unsigned first = get(word, DESTINATION);
    if (!has_effect(operation, UR) || first >= 64)
        return 0;
    return ((UINT64_C(1) << registers_written(operation, word)) - 1) << first;
}

unsigned predicates_written(const struct operation *operation, instruction word)
{
    unsigned all = (1U << PT) - 1;
    unsigned first = has_effect(operation, P) ? 1U << get(word, FIRST_RESULT) : 0;
    unsigned second = has_effect(operation, Q) ? 1U << get(word, SECOND_RESULT) : 0;
    return has_effect(operation, ALL_P) ? all : (first | second) & all;
}

bool reads_bank(instruction word, unsigned bank)
{
    return (get(word, FORM) == FORM_CONSTANT_B || get(word, FORM) == FORM_CONSTANT_C) &&
           get(word, CONSTANT_BANK) == bank;
}

/* The distance is in words. From Hopper on, its low byte is in the place of the destination. */
#define DISTANCE BITS(34, 48)
#define SHORT_DISTANCE BITS(34, 30)

int64_t branch_distance(instruction branch, int capability)
{
    if (get(branch, OPCODE) == BSSY)
        return 4 * get_signed(branch, SHORT_DISTANCE);
    int64_t words = get_signed(branch, DISTANCE);
    return 4 * (capability < HOPPER ? words : words * 256 + get(branch, DESTINATION));
}

instruction with_branch_distance(instruction branch, int64_t distance, int capability)
{
    uint64_t words = (uint64_t)(distance / 4);
    if (get(branch, OPCODE) == BSSY)
        return with(branch, SHORT_DISTANCE, words);
    if (capability < HOPPER)
        return with(branch, DISTANCE, words);
    return with(with(branch, DESTINATION, words), DISTANCE, words >> 8);
}
