/* The buffers that CUPTI fills with activity records. */
#ifndef ROOF_COLLECTOR_ACTIVITY_H
#define ROOF_COLLECTOR_ACTIVITY_H

#include "collector/base/libraries.h"

enum tracing {
    TRACING_OFF,
    TRACING_CONCURRENT, /* by code added to each block, which slows a kernel of many short blocks */
    TRACING_SERIAL,     /* by timestamps around each kernel, which then runs alone */
};

/* With `on`, it starts with concurrent records of kernels. */
bool activity_start(bool on);

/* These are under the collector's lock. */
bool activity_trace_kernels(enum tracing wanted);
bool activity_traces_kernels(void);
/* As a launch's call begins. If kernels' records are off then, no replay in it gives counts. */
void activity_note_call(void);
bool activity_allows_replay(void);
/* Turning them off inside a call loses the records of that call's kernels too. */
bool activity_trace_copies(bool on);

/*
 * Turns all records off, as they must be under kernel replay. That launch's record would never
 * complete, and CUPTI would reuse no later buffer on the device: memory would grow with each
 * record, and after 25 million of them all times would be lost.
 */
void activity_rest(void);

/* Hands the oldest few records to `take`. False if there are none. */
bool activity_read(void (*take)(const CUpti_Activity *record));

/* Inside the gate: asks CUPTI for its buffers. Forced, it also takes those with kernels that still
 * run. False if CUPTI fails, which leaves the call for failure_take(). */
bool activity_flush(bool forced);

/* The records that CUPTI has had to drop. */
size_t activity_dropped(void);

#endif
