/*
 * Appends instructions to a kernel's code. Each stalls long enough for the next to use its result,
 * and the one after a load, store or conversion waits for it.
 */
#ifndef ROOF_TWINS_ASSEMBLER_H
#define ROOF_TWINS_ASSEMBLER_H

#include "collector/twins/buffer.h"
#include "collector/twins/sass/instruction.h"

/* In the comments, n is operand b as a number. From U_MOVE on, all registers are uniform. */
enum form {
    NOTHING,           /* padding */
    PAUSE,             /* a few cycles */
    STOP,              /* the thread exits */
    MOVE,              /* d = n */
    MOVE_UNIFORM,      /* d = uniform b */
    ADD,               /* d = a + n + c */
    ADD_UNIFORM,       /* d = a + uniform b + c */
    MULTIPLY,          /* d = a * b + c */
    MULTIPLY_ADD,      /* d = a * n + c */
    MULTIPLY_ADD_WIDE, /* the same, where d and c are pairs */
    SHIFT,             /* d = (c << 32 | a) >> n, which rotates if a is c */
    AND,               /* d = a & n */
    TEST,              /* P0 = (a & b) != 0 */
    TO_FLOAT,          /* d = (float)b */
    ACTIVE_THREADS,    /* d = their mask */
    LOWER_THREADS,     /* d = the mask of the lanes below this one */
    LANE,              /* d = its number */
    SM,                /* d = its number */

    U_MOVE,
    U_ADD,
    U_SUBTRACT, /* d = a - b + c */
    U_MULTIPLY,
    U_MULTIPLY_ADD,
    U_MULTIPLY_ADD_WIDE,
    U_SHIFT,
    U_SHIFT_BY, /* d = c >> b, which is 0 from b = 32 on */
    U_AND,
    U_AND_OR, /* d = (a & n) | c */
    U_XOR,
    U_OR,          /* d = a | b */
    U_COUNT_BITS,  /* d = the number of bits set in b */
    U_HIGHEST_BIT, /* d = the place of the highest one */
};

/* Stands for the zero register of either kind. */
#define ZERO RZ

struct assembler {
    int capability;
    struct buffer code;
    unsigned scoreboard; /* the one for its own instructions */
    unsigned wait_mask;  /* of the next instruction */
    bool is_after_uniform_arithmetic;
};

void emit(struct assembler *out, enum form form, unsigned d, unsigned a, uint32_t b, unsigned c);
/* Gives the last instruction a guard, which is a uniform predicate for a uniform instruction. */
void only_if(struct assembler *out, unsigned guard);
/* Says that the next instruction does not depend on the last. */
void overlap(struct assembler *out);
/* Makes the next instruction wait for all loads, stores and conversions that were emitted. */
void catch_up(struct assembler *out);

/* uniform d = the mask of the active threads for which the predicate holds. */
void emit_vote(struct assembler *out, unsigned d, unsigned predicate);
/* uniform d = a word of the driver's constants. */
void emit_constant(struct assembler *out, unsigned d, unsigned offset);
/* If the uniform register is 0, makes the predicate hold. The predicate may be a negated one. */
void emit_set_if_zero(struct assembler *out, unsigned predicate, unsigned uniform);

/* Stores a zero byte at `offset` from the address in a pair of registers. */
void emit_mark(struct assembler *out, unsigned pair, int32_t offset);
/* The same, where the address is the sum of a pair of uniform registers and a register. */
void emit_mark_uniform(struct assembler *out, unsigned pair, unsigned index, int32_t offset);
/* Adds the 64 bits in the pair `value` atomically. */
void emit_add_to_memory(struct assembler *out, unsigned pair, int32_t offset, unsigned value);

/* Addresses are in bytes from the start of the code. */
void emit_branch(struct assembler *out, size_t to, unsigned guard, unsigned condition);
void aim_branch(struct assembler *out, size_t branch, size_t to);
void change_field(struct assembler *out, size_t at, struct field field, unsigned value);

/* Adds one of the kernel's own instructions. */
void emit_copy(struct assembler *out, instruction word);

#endif
