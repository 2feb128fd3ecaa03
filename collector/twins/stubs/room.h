/*
 * Finds registers for the stubs. Where it can, it takes uniform registers that the kernel never
 * writes and borrows the stack pointer, so that the twin needs no more registers than the kernel.
 */
#ifndef ROOF_TWINS_ROOM_H
#define ROOF_TWINS_ROOM_H

#include "collector/twins/stubs/survey.h"

enum {
    STACK_POINTER = 1,
    NO_REGISTER = RZ,
    /* The last stub of a thread overwrites the kernel's registers from 2 up to this one. */
    EXIT_REGISTERS = 6,
};

/* Ways that most kernels don't need, for tests to force. */
enum habit {
    AS_ON_VOLTA = 1 << 0,  /* uniform registers hold no sum and no address */
    NO_BORROWING = 1 << 1, /* of the stack pointer */
    FEW_UNIFORMS = 1 << 2, /* only the first four are free */
};

struct sum {
    unsigned number; /* of its register, or the first of two */
    bool is_wide;
};

/* How the kernel sets the stack pointer: from a constant, less its frame, in its first lines. */
struct stack {
    unsigned constant;
    size_t last_writer;
    int32_t frame;      /* added by the last writer, if that is not the first */
    bool is_used;       /* so that it must be restored */
    unsigned wait_mask; /* for what may still read or write it, after the last writer */
};

struct room {
    unsigned registers; /* that the twin needs */
    unsigned uniforms;  /* a pair for passing values, except on Volta */
    unsigned scratch;   /* an ordinary register for the same, or NO_REGISTER */
    unsigned address;   /* a pair of those if each thread has its own sums, or NO_REGISTER */
    struct sum sums[ROOF_WORK_KINDS];
    struct stack stack; /* if the scratch register is the stack pointer */
};

/* It also gives scoreboards to the lines that the stubs may have to wait for. */
bool room_find(const struct kernel *kernel, struct survey *survey, bool for_footprint,
               unsigned habits, struct room *room, struct why *why);

static inline bool room_is_per_thread(const struct room *room)
{
    return room->address != NO_REGISTER;
}

#endif
