/* What is done for the counters between launches, on each GPU that allows it. Without the lock. */
#ifndef ROOF_COLLECTOR_UPKEEP_H
#define ROOF_COLLECTOR_UPKEEP_H

/* Reads the open window, which then stays closed while this thread is inside the gate; or gives the
 * counters back. */
void upkeep_read_all(void);
void upkeep_release_all(void);
/* Does either where it is due. */
void upkeep_tend(void);

#endif
