/* Where an instruction reads or writes global memory. */
#ifndef ROOF_TWINS_ACCESS_H
#define ROOF_TWINS_ACCESS_H

#include "collector/twins/sass/instruction.h"

/* Its address is the sum of two 64-bit values in registers and an offset. */
struct access {
    bool reads, writes;
    unsigned low, high; /* either can be RZ */
    bool adds_uniform;
    unsigned uniform; /* the first of a pair */
    int32_t offset;
    unsigned condition; /* a predicate beside the guard, without which a load gives zeros */
};

/* For the role ACCESSES. False for an address that twins don't follow. */
bool access_of(instruction word, int capability, struct access *access);

struct tile {
    bool reads, writes;
    unsigned map;               /* the uniform register with the tensor map's address */
    unsigned coordinates, rank; /* the first such register, and how many there are */
};

/* The same for the role MOVES_TILE. */
bool tile_of(instruction word, int capability, struct tile *tile);

#endif
