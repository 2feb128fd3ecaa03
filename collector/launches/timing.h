/* Pairs activity records with the launches that caused them. Under the collector's lock. */
#ifndef ROOF_COLLECTOR_TIMING_H
#define ROOF_COLLECTOR_TIMING_H

#include "collector/launches/gpus.h"
#include "collector/program/ranges.h"

/* What to do with a call's records. With all zeros, its kernel only keeps the GPU busy. */
struct expectation {
    struct cell *cell;     /* that gets the duration */
    struct sample *sample; /* or this, if the launch was counted */
    /* Set where the call has other records too: CUPTI's own, or those of other nodes. */
    const struct kernel *kernel;
    bool was_awaited;    /* by roof, which has booked its time as its own */
    struct cell *unseen; /* whose bracket holds the launch */

    /* For any number of kernels, such as a graph's. Their launches are added as their records come,
     * but for the nodes of a graph that `is_listed`. */
    bool several, is_listed, has_bodies, only_bodies;
    struct position position;
    uint64_t serial; /* of the executable graph */

    struct expectation *next;
};

/* A record of any other call is not the program's, or not worth having. */
void timing_expect(uint32_t correlation, struct expectation expectation);
/* The records of a conditional node's body name no call. They go to the latest such graph. */
void timing_expect_bodies(struct expectation expectation);

/* The records that are still to come are not wanted. */
void timing_forget(void);

/* Takes in the buffers that CUPTI has returned. It takes the lock itself, one buffer at a time. */
bool timing_collect(double patience);

/* Inside the gate: takes in the records that are complete. */
void timing_catch_up(void);

/* How many of the expected records have come. */
uint64_t timing_records(void);

#endif
