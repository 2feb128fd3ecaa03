/* Modules that differ only in a number, as a model's layers do, and their rows. */
#ifndef ROOF_ANALYSIS_LAYERS_H
#define ROOF_ANALYSIS_LAYERS_H

#include "roofline/read/table.h"

/*
 * Renames such modules with a star, as in layers.*.mlp, and sets each row's `modules`. Rows that
 * then differ in nothing that matters become one, in the place of the first.
 */
void roof_layers_fold(struct roof_table *table);

#endif
