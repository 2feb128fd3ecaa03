/* Where in the user's code a row comes from, in words. */
#ifndef ROOF_ANALYSIS_ORIGIN_H
#define ROOF_ANALYSIS_ORIGIN_H

#include "roofline/read/table.h"

/*
 * Whether a framework launched it. Its origin then says more than its kernel's name. A kernel that
 * the user's own code launches keeps its name.
 */
bool roof_origin_names(const struct roof_row *row);
bool roof_origin_names_any(const struct roof_table *table);

/*
 * For such a row: "lm_head aten::mm", or outside all modules "aten::mm train.py:41". A `lasting`
 * name has no line, since edits move those. The caller frees it.
 */
char *roof_origin_name(const struct roof_row *row, bool lasting);

/*
 * "aten::mm [8,2]x[2,4], forward and backward, train.py:41, 32 modules", or what is known of that.
 * The caller frees it.
 */
char *roof_origin_text(const struct roof_row *row);

/*
 * `merged` has the cells in which the parts agree. It gains all their phases, and the shapes and
 * the line of the forward pass if it has only one of each.
 */
void roof_origin_merge(const struct roof_row *const *parts, size_t count, struct roof_row *merged);

#endif
