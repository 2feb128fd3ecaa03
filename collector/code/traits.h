/* What a kernel's machine code shows before the kernel has run. */
#ifndef ROOF_COLLECTOR_TRAITS_H
#define ROOF_COLLECTOR_TRAITS_H

#include <stddef.h>
#include <stdint.h>

enum trait {
    /* It can read what others write while it runs, so it may wait for them. */
    TRAIT_POLLS = 1 << 0,
    /* It calls printf, malloc or other code outside itself, which a replay would repeat. */
    TRAIT_CALLS_OUT = 1 << 1,
    /* Only a hint for the choice of passes: the counters have the last word. */
    TRAIT_TENSOR = 1 << 2,
    /* It has half instructions of this kind other than constant loads and conversions. */
    TRAIT_HALF_ADD = 1 << 3,
    TRAIT_HALF_FMA = 1 << 4,
    /* Its tensor instructions may be of several types, so one that shows rules out no other. */
    TRAIT_TENSOR_MIXED = 1 << 5,
    /* It moves tiles by a tensor map. */
    TRAIT_TENSOR_MAP = 1 << 6,
    /* It has tensor instructions, and all take 2:4 sparse operands. */
    TRAIT_TENSOR_SPARSE = 1 << 7,
    /*
     * It has warp-level fp16 or fp8 tensor instructions, and all sum in fp16 or are block-scaled.
     * A GeForce card runs only those at its full rate.
     */
    TRAIT_TENSOR_FAST_SUMS = 1 << 8,
    /* What must be assumed of code that could not be read. */
    TRAITS_UNKNOWN = TRAIT_POLLS | TRAIT_TENSOR | TRAIT_TENSOR_MIXED | TRAIT_TENSOR_MAP |
                     TRAIT_HALF_ADD | TRAIT_HALF_FMA,
};

/* Scans the SASS of one function, for compute capability major * 10 + minor. */
unsigned traits_of_sass(const uint8_t *code, size_t size, int capability);

/* The most bytes that one thread moves by a global load, and by a store; 0 if there is none. */
struct widths {
    uint8_t load, store;
};

/* For code that could not be read, or that has accesses of which any memory may be the target. */
#define WIDTH_UNKNOWN UINT8_MAX

struct widths widths_of_sass(const uint8_t *code, size_t size, int capability);

static inline struct widths widths_of_either(struct widths one, struct widths other)
{
    return (struct widths){one.load > other.load ? one.load : other.load,
                           one.store > other.store ? one.store : other.store};
}

#endif
