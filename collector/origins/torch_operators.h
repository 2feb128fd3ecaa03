/* The PyTorch operators that each thread is in, and where those of a backward pass came from. */
#ifndef ROOF_COLLECTOR_TORCH_OPERATORS_H
#define ROOF_COLLECTOR_TORCH_OPERATORS_H

#include "collector/origins/origin.h"

/* Operators are followed from now until learning stops. Nothing happens without PyTorch. */
void torch_operators_follow(void);

/*
 * Adds what this thread's operators show to the place that its stack shows. Returns false if that
 * may not be all: the operator, or its forward one, began before operators were followed.
 */
bool torch_operators_describe(struct launch_origin *origin);

#endif
