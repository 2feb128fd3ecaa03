/*
 * Adds the stubs to a kernel's code. No other instruction moves, so all addresses stay valid: an
 * instruction that needs a stub becomes a branch to the end, where the stub, the instruction itself
 * and a branch back follow.
 */
#ifndef ROOF_TWINS_DETOURS_H
#define ROOF_TWINS_DETOURS_H

#include "collector/twins/stubs/stubs.h"

struct twin_code {
    struct buffer code;
    struct buffer blanks; /* of struct blank */
    struct buffer places; /* for each of the kernel's instructions, its 32-bit offset now */
    struct buffer exits;  /* 32-bit offsets */
    unsigned registers;
    struct legend legend;
    bool reads_addresses; /* from constant bank 4, which has those of variables and functions */
};

/* Call twin_code_free() whatever it returns. */
bool detours_add(const struct kernel *kernel, bool for_footprint, unsigned habits,
                 struct twin_code *twin, struct reason *why);
void twin_code_free(struct twin_code *twin);

/* Where what was at this offset of the kernel's code is now. */
uint32_t twin_code_place(const struct twin_code *twin, uint32_t offset);

#endif
