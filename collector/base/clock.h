#ifndef ROOF_COLLECTOR_CLOCK_H
#define ROOF_COLLECTOR_CLOCK_H

#include <time.h>

/* Call once, before any other thread reads the clock. */
void clock_start(void);
/* Seconds since then. */
double clock_seconds(void);
/* The processor time that this thread has used. */
double clock_thread_seconds(void);
/* For less than a second. */
void clock_sleep(double seconds);
/* A deadline for the timed waits of pthreads. */
struct timespec clock_deadline(double seconds_from_now);

#endif
