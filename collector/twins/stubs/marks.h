/* The stubs that mark in the board's sketches what an instruction is about to read or write. */
#ifndef ROOF_TWINS_MARKS_H
#define ROOF_TWINS_MARKS_H

#include "collector/twins/stubs/stubs.h"

/* For a line with the role ACCESSES, MOVES_TILE or ACCESSES_UNSEEN. */
void marks_add(struct stubs *stubs, size_t index);

/* The first offset in the arguments at which a tensor map is aligned. */
unsigned marks_first_slot_offset(int capability);

#endif
