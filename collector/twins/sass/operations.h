/* What each operation does, as far as a twin must know. A kernel with any other gets no twin. */
#ifndef ROOF_TWINS_OPERATIONS_H
#define ROOF_TWINS_OPERATIONS_H

#include "collector/twins/sass/instruction.h"

enum role {
    PLAIN,
    WORKS,              /* see work.h */
    WORKS_AS_DESCRIBED, /* its shape and types are in a register */
    ACCESSES,           /* global memory, at an address in registers: see access.h */
    MOVES_TILE,         /* by a tensor map */
    ACCESSES_UNSEEN,    /* global memory, in a way that twins don't follow */
    BRANCHES,           /* to an address that it holds relative to its own */
    BRANCHES_BY_TABLE,
    RETURNS,
    CALLS_OUT,
    EXITS,
    NAMES_MEETING_PLACE, /* of threads that will diverge, as a branch names its target */
    READS_ITS_ADDRESS,
    COUNTS_PENDING, /* it waits until a scoreboard's count has fallen to some number */
    SETS_REGISTER_COUNT,
};

enum effect {
    /* What it writes. The destination can be the first of several registers. */
    R = 1 << 0,
    UR = 1 << 1,
    WIDE = 1 << 2,  /* it may be */
    SIZED = 1 << 3, /* as its data size says */
    P = 1 << 4,     /* its first result */
    Q = 1 << 5,     /* its second result */
    ALL_P = 1 << 6,

    /* Its latency is unknown, so it may write its destination late, and read these sources late. */
    LATE = 1 << 7,
    A = 1 << 8 | LATE,
    B = 1 << 9 | LATE,
    C = 1 << 10 | LATE,
    D = 1 << 11 | LATE, /* a source in the place of the destination */

    /* These units are late only on some chips. Their instructions then hold scoreboards. */
    DOUBLE_UNIT = 1 << 12,
    HALF_UNIT = 1 << 13,
    TENSOR_UNIT = 1 << 14,
    UNITS = DOUBLE_UNIT | HALF_UNIT | TENSOR_UNIT,

    /* No stub may come between such a pair. */
    OPENS = 1 << 15,
    CLOSES = 1 << 16,

    UNIFORM_GUARD = 1 << 17, /* noted only where a stub needs the guard */
};

struct operation {
    uint16_t opcode;
    const char *name; /* as nvdisasm prints it */
    uint32_t effects;
    uint8_t role;
    uint8_t since, before; /* capabilities; 0 for no bound */
};

static inline bool has_effect(const struct operation *operation, unsigned effect)
{
    return (operation->effects & effect) == effect;
}

struct instruction_set {
    int capability;
    const struct operation *by_opcode[512];
};

void instruction_set_init(struct instruction_set *set, int capability);

/* NULL for an instruction that is not understood. */
const struct operation *operation_of(const struct instruction_set *set, instruction word);

/* These may say too much, and never too little. The masks have a bit for each register. */
bool writes_register(const struct operation *operation, instruction word, unsigned number);
uint64_t uniforms_written(const struct operation *operation, instruction word);
unsigned predicates_written(const struct operation *operation, instruction word);
bool reads_bank(instruction word, unsigned bank);

/* In bytes from the next instruction, for the roles BRANCHES and NAMES_MEETING_PLACE. */
int64_t branch_distance(instruction branch, int capability);
instruction with_branch_distance(instruction branch, int64_t distance, int capability);

#endif
