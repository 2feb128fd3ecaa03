/* Finds the origin of each launch. No call waits for the GIL, or needs the collector's lock. */
#ifndef ROOF_COLLECTOR_ORIGINS_H
#define ROOF_COLLECTOR_ORIGINS_H

#include "collector/origins/origin.h"
#include "collector/profile/group.h"

/* Until this is called, the others do nothing. */
void origins_start(void);
/* For each tick of the monitor: looks for a PyTorch that was loaded later. */
void origins_tend(void);
/* For a child after fork(). */
void origins_forget(void);

/* On the program's thread, before launches that are worth a lesson: the first, or a graph's. */
void origins_expect_launches(void);
/* As the cells are emptied for `roof capture`. */
void origins_restart(void);

/* On the thread that has just made a launch. */
void origins_note_launch(const struct cell *cell);
/* On the thread that makes a node of a graph. NULL if it is not known. */
const struct launch_origin *origins_of_node(void);

#endif
