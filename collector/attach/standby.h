/* Answers `roof capture`, as roofline/model/capture.h describes. */
#ifndef ROOF_COLLECTOR_STANDBY_H
#define ROOF_COLLECTOR_STANDBY_H

void standby_start(void);

/* At each tick of the monitor, once the records are in. It moves the period on. */
void standby_tend(void);

/* At the end of the process: a capture that is under way gets the rows so far. */
void standby_finish(void);

/* For a forked child. */
void standby_forget(void);

#endif
