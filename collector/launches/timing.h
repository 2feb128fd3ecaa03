/* Pairs activity records with the launches that caused them. Under the collector's lock. */
#ifndef ROOF_COLLECTOR_TIMING_H
#define ROOF_COLLECTOR_TIMING_H

#include "collector/launches/graph_order.h"
#include "collector/program/device.h"
#include "collector/program/ranges.h"

/* A record of any other call is not the program's, or not worth having. */
void timing_expect(uint32_t correlation, struct cell *cell);
/* Its kernel runs alone under a hardware pass, so its time serves only if there is no other. */
void timing_expect_counted(uint32_t correlation, struct cell *cell);
/* It is left out of the rows, but keeps the GPU busy. */
void timing_expect_unselected(uint32_t correlation);
/* Any number of kernels, such as a graph's, whose launches are counted as their records come. */
void timing_expect_several(uint32_t correlation, struct range *range);
/* One launch of a node, for which no record will come. */
void timing_add_node(struct device *device, struct group *group, struct range *range);

/* Takes in the buffers that CUPTI has returned. It takes the lock itself, one buffer at a time. */
bool timing_collect(double patience);

/* Takes in the records that are complete, so that the scheduler knows their durations now. */
void timing_catch_up(void);

/* Waits for all work, and lists the kernels of one graph launch. Returns how many there are. */
size_t timing_runs_of(uint32_t correlation, struct node_run *runs, size_t capacity);

/* How many of the expected records have come. */
uint64_t timing_records(void);

#endif
