/* Reads a CUtensorMap. The layout is the one that ptxas writes for tensormap.replace. */
#ifndef ROOF_TWINS_TENSOR_MAP_H
#define ROOF_TWINS_TENSOR_MAP_H

#include "collector/code/elf.h"

struct tensor_map {
    uint64_t address;  /* never 0 */
    double bytes;      /* the distinct ones in the tensor */
    double tile_bytes; /* at most, in one copy */
};

/* False if there is none at that offset. */
bool tensor_map_read(struct bytes from, size_t offset, struct tensor_map *map);

#endif
