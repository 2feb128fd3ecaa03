/* What the parts of a stub share. Each leaves the kernel's state as it was, and nothing pending. */
#ifndef ROOF_TWINS_STUBS_H
#define ROOF_TWINS_STUBS_H

#include "collector/twins/board.h"
#include "collector/twins/sass/assembler.h"
#include "collector/twins/stubs/room.h"

/* An instruction whose number is one half of an address in the board. */
struct blank {
    uint32_t offset; /* in the code */
    bool is_upper;   /* else the number is an offset, to which the lower half is to be added */
};

struct stubs {
    struct assembler out;
    struct room room;
    const struct survey *survey;
    struct buffer blanks;
};

/*
 * Puts the address of `offset` in the board, plus the register `index`, in a pair of registers.
 * The index is of the same kind as the pair, or ZERO.
 */
void stubs_address(struct stubs *stubs, unsigned pair, unsigned index, uint32_t offset);
void stubs_uniform_address(struct stubs *stubs, unsigned index, uint32_t offset);

/* Gets ready to mark bytes at the register `index` from `offset`, and from further offsets. */
void stubs_aim(struct stubs *stubs, unsigned index, uint32_t offset);
void stubs_mark(struct stubs *stubs, unsigned index, int32_t further, unsigned guard);

/* Notes that something happened, if the guard holds. */
void stubs_raise(struct stubs *stubs, enum counter counter, unsigned guard);

#endif
