/* Finds the same origin, kernel, range, rank or shape in two runs. */
#ifndef ROOF_ANALYSIS_PAIR_H
#define ROOF_ANALYSIS_PAIR_H

#include <stddef.h>

#include "roofline/analysis/group.h"

/* `before` is NULL for one that came, `after` for one that went. */
struct roof_pair {
    const struct roof_row *before, *after;
};

/* The grouping whose names pair these runs. Origins do only if both have them. */
enum roof_grouping roof_pairs_grouping(enum roof_grouping by, const struct roof_table *before,
                                       const struct roof_table *after);

/* Both must be grouped alike. The caller frees the array; it points into both. */
struct roof_pair *roof_pairs_make(const struct roof_groups *before, const struct roof_groups *after,
                                  size_t *count);

#endif
