/* The thread that takes in records, looks after idle counters and keeps the CSV fresh. */
#ifndef ROOF_COLLECTOR_MONITOR_H
#define ROOF_COLLECTOR_MONITOR_H

#include "collector/attach/subscription.h"

/* It closes the subscription when ROOF_DURATION is over. */
void monitor_start(struct subscription *subscription);

/* Waits for the present tick to end, and holds back the next ones, or lets them go on. */
void monitor_pause(bool on);
/* While it is paused: takes in the records and the twins' counts, as activity_flush() gives them.
 */
void monitor_take_in(bool forced);

/* On the first launch, so that there is a valid file however soon the program dies. */
void monitor_write_first(void);

/* Stops the thread, and writes the final CSV and the summary. */
void monitor_finish(void);

/* Has the thread write them, and waits for that for a bounded time. Safe in a signal handler. */
void monitor_ask_to_conclude(void);

#endif
