/* Compresses cubins, whose kernels often differ in little. */
#ifndef ROOF_TWINS_PACK_H
#define ROOF_TWINS_PACK_H

#include "collector/twins/buffer.h"

/* Adds to `packed`, which may fail. */
void pack(struct bytes plain, struct buffer *packed);

/*
 * Gives the cubin at its whole size, with all that a twin of this kernel is made from. Of the other
 * kernels' code and data, most is left as zeros, and takes no memory. Empty on failure.
 */
struct bytes unpack_for(struct bytes packed, size_t size, const char *symbol);
void unpacked_free(struct bytes cubin);

#endif
