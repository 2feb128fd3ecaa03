/* Decides whether a GPU's loop is the program's steady state, and fills those columns. */
#ifndef ROOF_COLLECTOR_STEADY_H
#define ROOF_COLLECTOR_STEADY_H

#include "collector/output/rows.h"

/* The rows are all those of one GPU, each kernel's together, with their launches in the loop. */
void steady_fill(struct row *const *rows, size_t count, struct steady_state loop);

#endif
