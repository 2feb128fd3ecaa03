/* Pairs activity records with the launches that caused them. Under the collector's lock. */
#ifndef ROOF_COLLECTOR_TIMING_H
#define ROOF_COLLECTOR_TIMING_H

#include "collector/gpu/device.h"
#include "collector/groups/ranges.h"

/* A record of any other call is not the program's, or not worth having. */
void timing_expect(uint32_t correlation, struct cell *cell);
/* Its kernel runs alone under a hardware pass, so its time serves only if there is no other. */
void timing_expect_counted(uint32_t correlation, struct cell *cell);
/* It is left out of the rows, but keeps the GPU busy. */
void timing_expect_unselected(uint32_t correlation);
/* Any number of kernels, such as a graph's, whose launches are counted as their records come. */
void timing_expect_several(uint32_t correlation, struct range *range);

/* Takes in the buffers that CUPTI has returned. It takes the lock itself, one buffer at a time. */
bool timing_collect(double patience);

/*
 * The record of a kernel under replay never completes, and holds back all others in its buffer. A
 * forced flush frees them, and loses none now that the launch has left its own context idle.
 */
void timing_after_replay(CUcontext context);

/* The groups of a graph launch that has ended, as its nodes ran. Returns how many there are. */
size_t timing_order_of(CUcontext context, uint32_t correlation, struct group **groups,
                       size_t capacity);

/* How many of the expected records have come. */
uint64_t timing_records(void);

#endif
