/* The part of a merged line that has most to win. The line takes its cause and its advice. */
#ifndef ROOF_ANALYSIS_LEAD_H
#define ROOF_ANALYSIS_LEAD_H

#include <stddef.h>

#include "roofline/model/row.h"

/* For qsort() on pointers to rows: the most to win first, then the longest. */
int roof_lead_order(const void *left, const void *right);

const struct roof_row *roof_lead_of(const struct roof_row *const *parts, size_t count);

#endif
