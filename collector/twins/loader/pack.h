/* Compresses cubins, whose kernels often differ in little. */
#ifndef ROOF_TWINS_PACK_H
#define ROOF_TWINS_PACK_H

#include "collector/twins/buffer.h"

/* Adds to `packed`, which may fail. */
void pack(struct bytes plain, struct buffer *packed);
/* `plain` must have room for all that was packed. */
void unpack(struct bytes packed, uint8_t *plain);

#endif
