/*
 * Names rows by what differs among them: the origin, kernel, range, grid, block, line or process,
 * and where those are the same, the FLOPs, bytes or time of a launch.
 */
#ifndef ROOF_ANALYSIS_VARIANT_H
#define ROOF_ANALYSIS_VARIANT_H

#include <stddef.h>

#include "roofline/model/row.h"

/* As "n=1024" or "grid 64x2, block 128". It is "" if nothing differs. */
struct roof_variant {
    char text[192];
};

/* For one of the rows. `with_kernel` names its kernel even if all have the same. */
struct roof_variant roof_variant_of(const struct roof_row *row, const struct roof_row *const *rows,
                                    size_t count, bool with_kernel);

/* For each row among those of its name, which is its origin or else its kernel, in their order. The
 * caller frees the array. */
struct roof_variant *roof_variants_of(const struct roof_row *const *rows, size_t count);

#endif
