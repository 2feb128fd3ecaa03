/*
 * Copies a kernel's code with a stub before each instruction that needs one, and mends its
 * branches.
 *
 * Addresses that the kernel computes, such as those of returns, can't be mended. If it has any, the
 * copy comes after a jump table that has the size of the original: each instruction there is a
 * branch to its own copy, or stays in place if it depends on its address.
 */
#ifndef ROOF_TWINS_WEAVE_H
#define ROOF_TWINS_WEAVE_H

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
bool weave(const struct kernel *kernel, enum twin_kind kind, unsigned habits,
           struct twin_code *twin, struct why *why);
void twin_code_free(struct twin_code *twin);

/* Where what was at this offset of the kernel's code is now. */
uint32_t twin_code_place(const struct twin_code *twin, uint32_t offset);

#endif
