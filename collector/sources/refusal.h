/* Tells the user, once, why there are no counters. Safe from any thread. */
#ifndef ROOF_COLLECTOR_REFUSAL_H
#define ROOF_COLLECTOR_REFUSAL_H

#include "roofline/diagnosis/refusal.h"

/* The versions are filled in here. */
void refusal_report(struct roof_refusal refusal);

/* The status with which ROOF_REQUIRE_COUNTERS ends the program, or 0 while it may go on. */
int refusal_exit_status(void);
/* Ends it, if that status is not 0. */
void refusal_exit_if_required(void);

#endif
