/* The stubs that count instructions: one for each stretch that the same threads run. */
#ifndef ROOF_TWINS_CENSUS_H
#define ROOF_TWINS_CENSUS_H

#include "collector/twins/stubs/stubs.h"

/* Gives the survey the census's sums in place of the FLOPs', and marks where stretches begin. */
void census_prepare(struct survey *survey);
void census_add(struct stubs *stubs, size_t first);

#endif
