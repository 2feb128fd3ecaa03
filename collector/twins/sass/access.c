#include "collector/twins/sass/access.h"

enum {
    LDG_256 = 0x17e,
    STG_256 = 0x17f,
    LD = 0x180,
    LDG = 0x181,
    ST = 0x185,
    STG = 0x186,
    RED = 0x18e,
    ATOM_FLOAT = 0x1a2,
    ATOMG_FLOAT = 0x1a3,
    RED_FLOAT = 0x1a6,
    LDGSTS = 0x1ae,
    UTMALDG = 0x1b4,
    UTMASTG = 0x1b5,

    HAS_64_BITS = 72,
    FORM_UNIFORM_FOR_SHARED = 6,
};

/* The uniform operand is added to the address, unless it is a descriptor of the cache policy. */
struct layout {
    struct field offset;
    uint8_t uniform;       /* the first bit of that operand */
    uint8_t is_wide;       /* the bit that says that the other is a pair of registers */
    uint8_t is_descriptor; /* a bit too */
};

static struct layout layout_of(instruction word, int capability)
{
    const struct field usual = BITS(40, 24);
    unsigned opcode = get(word, OPCODE);
    switch (opcode) {
    case LDG_256:
        return (struct layout){BITS(40, 17), 32, 75, 76};
    case STG_256:
        return (struct layout){BITS(40, 19), 64, 75, 76};
    case LD:
        return (struct layout){has_bit(word, HAS_UNIFORM) ? usual : NUMBER, 32, 90, 76};
    case LDG:
        return (struct layout){usual, 32, 90, 76};
    case ST:
        return (struct layout){has_bit(word, HAS_UNIFORM) ? usual : NUMBER, 64, 90, 76};
    case STG:
        return (struct layout){usual, 64, 90, 76};
    case LDGSTS:
        return (struct layout){BITS(32, 12), 64, capability < BLACKWELL ? 70 : 83, 76};
    case RED:
    case RED_FLOAT:
        return (struct layout){usual, 64, 90, capability < BLACKWELL ? 71 : 81};
    default:
        if (capability < BLACKWELL || !has_bit(word, HAS_UNIFORM))
            return (struct layout){usual, 64, 70, 71};
        return (struct layout){BITS(40, 23), 64, 63,
                               opcode == ATOM_FLOAT || opcode == ATOMG_FLOAT ? 90 : 76};
    }
}

static unsigned condition_of(instruction word, int capability)
{
    unsigned opcode = get(word, OPCODE);
    if (opcode == LDGSTS)
        return get(word, CONDITION);
    /* These store the predicate's number inverted. */
    if (opcode == LDG_256)
        return get(word, CONDITION) ^ PT;
    return (opcode == LD || opcode == LDG) && capability >= TURING ? get(word, BITS(64, 4)) ^ PT
                                                                   : PT;
}

bool access_of(instruction word, int capability, struct access *access)
{
    unsigned opcode = get(word, OPCODE);
    bool by_sectors = opcode == LDG_256 || opcode == STG_256;
    bool has_uniform = has_bit(word, HAS_UNIFORM) &&
                       !(opcode == LDGSTS && get(word, FORM) == FORM_UNIFORM_FOR_SHARED);
    struct layout layout = layout_of(word, capability);
    bool adds = has_uniform && (capability < AMPERE || !has_bit(word, layout.is_descriptor));
    unsigned low = get(word, SOURCE_A);
    unsigned uniform = get(word, BITS(layout.uniform, capability < BLACKWELL ? 6 : 8));
    *access = (struct access){
        .reads = opcode != STG_256 && opcode != ST && opcode != STG,
        .writes = opcode != LDG_256 && opcode != LD && opcode != LDG && opcode != LDGSTS,
        .low = low,
        .high = low == RZ || (adds && !has_bit(word, layout.is_wide)) ? RZ : low + 1,
        .adds_uniform = adds && uniform != uniform_zero(capability),
        .uniform = uniform,
        .offset = (int32_t)get_signed(word, layout.offset) * (by_sectors ? 32 : 1),
        .condition = condition_of(word, capability),
    };
    return by_sectors || opcode == LDGSTS || has_bit(word, HAS_64_BITS);
}

bool tile_of(instruction word, int capability, struct tile *tile)
{
    unsigned opcode = get(word, OPCODE);
    *tile = (struct tile){
        .reads = opcode != UTMASTG,
        .writes = opcode != UTMALDG,
        .map = get(word, SOURCE_A),
        /* Before them come the address in shared memory and, for a load, that of its barrier. */
        .coordinates = get(word, SOURCE_B) + (opcode == UTMALDG ? 2 : 1),
        .rank = get(word, BITS(79, 3)) + 1,
    };
    bool takes_single_rows = capability >= BLACKWELL && has_bit(word, 84);
    return !takes_single_rows && tile->coordinates + tile->rank <= uniform_zero(capability);
}
