/* The FLOPs of an instruction, as roofline/model/metrics.c weighs CUPTI's counts of them. */
#ifndef ROOF_TWINS_WORK_H
#define ROOF_TWINS_WORK_H

#include <stddef.h>

#include "collector/twins/sass/instruction.h"
#include "roofline/model/ceilings.h"

struct work {
    enum roof_work kind;
    uint32_t flops; /* for each thread that runs it; can be 0 */
};

/* For the role WORKS. False for a shape or type that is not known. */
bool work_of(instruction word, struct work *work);

/*
 * Blackwell's own tensor instruction runs once for a warp, and has a descriptor in a uniform
 * register. That gives M / 16, N / 8 and whether A is sparse, which doubles K.
 */
#define DESCRIPTOR_SPARSE BITS(2, 1)
#define DESCRIPTOR_N BITS(17, 6)
#define DESCRIPTOR_M BITS(24, 5)
#define MOST_TERMS 3

/* It applies if the descriptor's bits under the mask, none of them below bit 5, have the value. */
struct term {
    struct work work; /* of a dense 16 by 8 tile */
    uint32_t mask, value;
};

struct described_work {
    unsigned descriptor; /* its register */
    struct term terms[MOST_TERMS];
    size_t count;
};

/* For the role WORKS_AS_DESCRIBED. */
struct described_work described_work_of(instruction word);

#endif
