/* The thread that takes in records, looks after idle counters and keeps the CSV fresh. */
#ifndef ROOF_COLLECTOR_MONITOR_H
#define ROOF_COLLECTOR_MONITOR_H

/* It calls `abandon` if required counters are refused. */
void monitor_start(void (*abandon)(void));

/* On the first launch, so that there is a valid file however soon the program dies. */
void monitor_write_first(void);

/* Stops the thread, and writes the final CSV and the summary. */
void monitor_finish(void);

#endif
