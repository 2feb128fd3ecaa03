/* The collector's lock, its gate and its threads. */
#ifndef ROOF_COLLECTOR_THREAD_H
#define ROOF_COLLECTOR_THREAD_H

#include <stdbool.h>

#include <pthread.h>

/* Guards all that is known about the GPUs. It is held to the end of the block that says LOCKED. */
#define LOCKED LOCKED_WITHIN(-1)
/* The same, but it waits no longer than this. `locked` tells whether it has the lock. */
#define LOCKED_WITHIN(seconds)                                                                     \
    __attribute__((cleanup(collector_unlock), unused)) const bool locked = collector_lock(seconds)

bool collector_lock(double seconds);
void collector_unlock(const bool *locked);

/*
 * Every call that submits work passes the gate, and so does a flush of records, which deadlocks
 * with CUPTI's profiler. A thread that calls the profiler or counts a launch closes the gate, so
 * that it is alone. No thread waits for the gate while it has the lock.
 */
void gate_enter(void);
void gate_leave(void);
/* For a thread that is outside: whether it got in within that time. */
bool gate_enter_within(double seconds);
/* Whether the others left within that time. A thread that was inside still is after gate_open(). */
bool gate_close(double seconds);
/* The same for a short time. After a failure it gives up at once for a while, since a call that
 * outlasts the wait may block for long. The monitor's failures don't count for a launch. */
bool gate_try_to_close(bool for_launch);
void gate_open(void);

/* True while the collector itself calls the driver: those calls are not the program's. */
extern _Thread_local bool inside_collector;

/* Starts a thread that takes none of the program's signals. */
bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);

#endif
