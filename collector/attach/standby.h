/* Answers `roof capture`, as roofline/model/capture.h describes. */
#ifndef ROOF_COLLECTOR_STANDBY_H
#define ROOF_COLLECTOR_STANDBY_H

#include <stdbool.h>

void standby_start(void);

/* Leaves the period to a block, or takes it back. False if a capture is under way. */
bool standby_lend(bool lent);

/* What a capture and a block begin with: empty cells, and the groups' samples. */
void standby_forget_launches(void);
/* From here on launches are collected. */
void standby_open_period(void);

/* At each tick of the monitor, once the records are in. It moves the period on. */
void standby_tend(void);

/* At the end of the process: a capture that is under way gets the rows so far. */
void standby_finish(void);

/* For a forked child. */
void standby_forget(void);

#endif
