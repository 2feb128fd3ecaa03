#include "collector/twins/tensor_map.h"

#include <math.h>

enum {
    MOST_DIMENSIONS = 5,
    STRIDE_UNIT = 16,
};

/* Sizes and steps are stored less 1. */
struct layout {
    uint64_t address;
    uint32_t kind; /* bit 0: for im2col; bits 4 to 6: the rank; bits 7 to 10: the type */
    uint32_t strides[MOST_DIMENSIONS - 1];
    uint32_t stride_tops; /* 4 more bits of each */
    uint32_t sizes[MOST_DIMENSIONS];
    uint8_t steps[3]; /* 3 bits each: a tile takes every n-th element */
    uint8_t tile_sizes[MOST_DIMENSIONS];
};

static const uint8_t bits_by_type[16] = {8, 16, 32, 32, 64, 64, 16, 32, 32, 64, 16, 4, 4, 6};

bool tensor_map_read(struct bytes from, size_t offset, struct tensor_map *map)
{
    struct layout layout;
    bytes_read(from, offset, &layout, sizeof layout);
    unsigned rank = (layout.kind >> 4 & 7) + 1, steps = layout.steps[0] | layout.steps[1] << 8;
    double element = bits_by_type[layout.kind >> 7 & 15] / 8.0;
    if (!layout.address || rank > MOST_DIMENSIONS || !element)
        return false;

    /* The sizes' product is too much where rows overlap, and the span where they have gaps. */
    double product = element, span = element, tile = element;
    for (unsigned i = 0; i < rank; i++) {
        double stride = element, size = layout.sizes[i] + 1.0;
        if (i > 0)
            stride = STRIDE_UNIT *
                     (layout.strides[i - 1] + 0x1p32 * (layout.stride_tops >> 4 * (i - 1) & 15));
        if (!stride)
            continue;
        product *= size;
        span += stride * (size - 1);
        tile *= ceil(fmin(layout.tile_sizes[i] + 1, size) / ((steps >> 3 * i & 7) + 1));
    }
    double bytes = fmin(product, span);
    /* A convolution goes over all of its input. */
    *map = (struct tensor_map){layout.address, bytes, layout.kind & 1 ? bytes : tile};
    return true;
}
