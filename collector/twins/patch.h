/* Makes a twin's cubin from the original's. It makes no CUDA call, and trusts no byte. */
#ifndef ROOF_TWINS_PATCH_H
#define ROOF_TWINS_PATCH_H

#include "collector/twins/module/variables.h"

struct patch_request {
    struct bytes cubin;
    const char *symbol;
    enum twin_kind kind;
    struct variables variables;
    unsigned habits; /* for tests */
};

struct patch {
    struct buffer cubin;
    struct buffer blanks; /* of struct blank, by their offsets in the cubin */
    struct constants constants;
    struct legend legend;
    unsigned original_registers, registers;
};

/* On failure there is nothing to free. */
bool patch_kernel(const struct patch_request *request, struct patch *patch, struct why *why);

/* Fills in the board's address, which completes the cubin. Call it once. */
void patch_place(struct patch *patch, uint64_t board);

void patch_free(struct patch *patch);

#endif
