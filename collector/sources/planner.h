/* Makes a device's plan on a thread of its own, while the program sets up its context. */
#ifndef ROOF_COLLECTOR_PLANNER_H
#define ROOF_COLLECTOR_PLANNER_H

#include <pthread.h>

#include "collector/sources/plan.h"
#include "roofline/diagnosis/refusal.h"

struct planner {
    int ordinal;
    char chip[32];
    size_t backends_tried;
    pthread_t thread;
    bool running;
    uint64_t waits;
    struct plan *plan;
    void *counters;
    struct roof_refusal refusal; /* why there is no plan */
};

void planner_start(struct planner *planner, int ordinal);

/* For a launch. Returns whether the thread has ended; it does not wait for ever. */
bool planner_wait(struct planner *planner);

/* Keeps the process from ending while the thread is inside CUPTI. */
void planner_finish(struct planner *planner);

/* Replaces the plan by one for the next back end. False if there is none, and then nothing changes.
 */
bool planner_try_another(struct planner *planner);

/* For the first call that failed on this thread. */
struct roof_refusal planner_refusal_of_failure(void);

#endif
