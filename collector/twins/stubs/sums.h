/*
 * The stubs that count FLOPs. A warp keeps its sums in uniform registers, and adds them to the
 * board when it exits. Where there are none to spare, each thread keeps its own.
 */
#ifndef ROOF_TWINS_SUMS_H
#define ROOF_TWINS_SUMS_H

#include "collector/twins/stubs/stubs.h"

/* Instructions with one guard, which each thread runs all or none of. */
struct run {
    unsigned guard;
    size_t first, last;              /* lines */
    uint32_t flops[ROOF_WORK_KINDS]; /* for each thread */
};

/* Few enough that a warp's can't go from under 2^31 to 2^32 at once. */
#define MOST_FLOPS_IN_RUN (1 << 25)

void sums_start(struct stubs *stubs);
void sums_add(struct stubs *stubs, const struct run *run);
/* Counts once for the warp. The sums must be uniform ones. */
void sums_add_for_warp(struct stubs *stubs, const struct run *run);
void sums_add_described(struct stubs *stubs, instruction word);

/* Where all exits of a warp with uniform sums lead. It overwrites the kernel's registers. */
void sums_finish(struct stubs *stubs);
/* Takes the place of an exit. With uniform sums it ends with a branch, to be aimed at the above. */
void sums_exit(struct stubs *stubs, instruction exit);

#endif
