/* Finds the same kernel, range, rank or shape in two runs. */
#ifndef ROOF_ANALYSIS_PAIR_H
#define ROOF_ANALYSIS_PAIR_H

#include <stddef.h>

#include "roofline/analysis/group.h"

/* `before` is NULL for one that came, `after` for one that went. */
struct roof_pair {
    const struct roof_row *before, *after;
};

/* Both must be grouped alike. The caller frees the array; it points into both. */
struct roof_pair *roof_pairs_make(const struct roof_groups *before, const struct roof_groups *after,
                                  size_t *count);

#endif
