/* The buffers that CUPTI fills with activity records. Safe from any thread. */
#ifndef ROOF_COLLECTOR_ACTIVITY_H
#define ROOF_COLLECTOR_ACTIVITY_H

#include "collector/base/libraries.h"

enum tracing {
    TRACING_OFF,
    TRACING_CONCURRENT, /* by code added to each block, which slows a kernel of many short blocks */
    TRACING_SERIAL,     /* by timestamps around each kernel, which then runs alone */
};

/* It starts with concurrent records. */
bool activity_start(void);
/* Under the collector's lock. */
bool activity_trace_kernels(enum tracing wanted);
bool activity_trace_copies(bool on);

/*
 * Around a launch under kernel replay, with the collector's lock held throughout. Its record would
 * never complete, and CUPTI would reuse no later buffer on the device: memory would grow with each
 * record, and after 25 million of them all times would be lost.
 */
void activity_suspend(void);
void activity_resume(void);

/* Asks CUPTI for its buffers. Forced, it also takes those with kernels that still run. False if
 * CUPTI fails, which leaves the call for failure_take(). */
bool activity_flush(bool forced);

/* Hands the records of the oldest returned buffer to `take`. False if there is none. */
bool activity_read_buffer(void (*take)(const CUpti_Activity *record));

/* The records that CUPTI has had to drop. */
size_t activity_dropped(void);

#endif
