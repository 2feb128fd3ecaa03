/* From Volta on an instruction has 128 bits. These are the fields that most have in common. */
#ifndef ROOF_TWINS_INSTRUCTION_H
#define ROOF_TWINS_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

typedef unsigned __int128 instruction;

struct field {
    uint8_t first, width;
};

#define BITS(first, width) ((struct field){first, width})

#define OPCODE BITS(0, 9)
#define FORM BITS(9, 3)   /* which source is a number, a constant or a uniform register */
#define GUARD BITS(12, 4) /* the predicate that must hold for it to run */
#define DESTINATION BITS(16, 8)
#define SOURCE_A BITS(24, 8)
#define SOURCE_B BITS(32, 8)
#define NUMBER BITS(32, 32) /* in the place of source B */
#define CONSTANT_OFFSET BITS(38, 16)
#define CONSTANT_BANK BITS(54, 5)
#define SOURCE_C BITS(64, 8)
#define DATA_SIZE BITS(73, 3)
#define FIRST_RESULT BITS(81, 3) /* a predicate that it sets */
#define SECOND_RESULT BITS(84, 3)
#define CONDITION BITS(87, 4) /* a predicate that it reads */

/*
 * The hardware does not look for dependences. An instruction says how many cycles must pass before
 * the next. One of unknown latency holds a scoreboard until it has read its sources, and another
 * until it has written its result, and later ones name the scoreboards that they wait for.
 */
#define STALL BITS(105, 4)
#define KEEP_WARP BITS(109, 1)
#define WRITE_SCOREBOARD BITS(110, 3)
#define READ_SCOREBOARD BITS(113, 3)
#define WAIT_MASK BITS(116, 6)
#define REUSE BITS(122, 4) /* sources that it keeps at hand for the next instruction */

enum {
    INSTRUCTION_BYTES = 16,
    FORM_REGISTERS = 1,
    HAS_UNIFORM = 91, /* the bit that says that an operand is a uniform register */
    RZ = 255,         /* the register that reads as 0 */
    PT = 7,           /* the predicate that always holds */
    NOT = 8,          /* negates a predicate */
    PREDICATE_CODES = 16,
    SCOREBOARDS = 6,
    ALL_SCOREBOARDS = (1 << SCOREBOARDS) - 1,
    NO_SCOREBOARD = 7,
};

/* Compute capabilities that changed the encoding. */
enum {
    VOLTA = 70,
    TURING = 75,
    AMPERE = 80,
    HOPPER = 90,
    BLACKWELL = 100,
    BLACKWELL_DESKTOP = 120,
    NEWEST = 121,
};

/* For fields of up to 32 bits. */
static inline uint32_t get(instruction from, struct field field)
{
    return (uint32_t)(from >> field.first) & (uint32_t)((UINT64_C(1) << field.width) - 1);
}

static inline int64_t get_signed(instruction from, struct field field)
{
    return (int64_t)((__int128)(from << (128 - field.first - field.width)) >> (128 - field.width));
}

static inline bool has_bit(instruction from, unsigned bit)
{
    return from >> bit & 1;
}

static inline instruction with(instruction old, struct field field, uint64_t value)
{
    instruction mask = (((instruction)1 << field.width) - 1) << field.first;
    return (old & ~mask) | ((instruction)value << field.first & mask);
}

/* The uniform register that reads as 0. */
static inline unsigned uniform_zero(int capability)
{
    return capability < BLACKWELL ? 63 : 255;
}

/* A scoreboard field as a wait mask. */
static inline unsigned mask_of(unsigned scoreboard)
{
    return 1U << scoreboard & ALL_SCOREBOARDS;
}

#endif
