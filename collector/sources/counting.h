/*
 * One device's counters over the run: getting them, sharing them with other processes, the time
 * spent on them, and what follows when they fail. All of this is under the collector's lock.
 */
#ifndef ROOF_COLLECTOR_COUNTING_H
#define ROOF_COLLECTOR_COUNTING_H

#include "collector/base/claim.h"
#include "collector/policy/scheduler.h"
#include "collector/program/device.h"
#include "collector/sources/planner.h"
#include "collector/sources/window.h"

struct counting {
    struct device *device;
    struct planner planner;
    const struct plan *plan; /* NULL until the first launch, and if there is none */
    bool stopped, faulted;
    bool uses_default_stream;
    struct scheduler scheduler;
    struct window window;
    uint64_t settled_at; /* on the launch clock: when the open window stops disturbing L2 */

    struct claim turn;
    double turn_since, turn_retry_at;

    double spent, spent_on_replays; /* seconds */
    double step_started_at, last_used_at;
    bool out_of_budget;
};

/* Starts on the plan, unless that was done or the mode needs none. */
void counting_prepare(struct device *device);

/* Whether the device has a plan and is still counting. The first call waits for the plan. */
bool counting_ready(struct counting *counting);

/* Whether some device may yet count a launch. */
bool counting_anywhere(void);

/* The seconds that may still be spent. */
double counting_budget_left(struct counting *counting);

/* Books the time since `step_started_at`, and returns it. */
double counting_step_done(struct counting *counting);

/* Whether this process has the GPU's counters to itself. It never waits. */
bool counting_take_turn(struct counting *counting);

/* After a failed call, or a window that was closed: goes on, changes the back end, or stops. */
bool counting_check(struct counting *counting, bool calls_succeeded);

/* Reads the open window, if that can't hang or disturb a capture. */
void counting_pause(struct counting *counting);

/* Now and then: reads a window that has been open long, and lets go of counters that are idle. */
void counting_tend(struct counting *counting);

void counting_forget_context(struct counting *counting, CUcontext context);

/* Reads what is left at the end of the run. */
void counting_finish(struct counting *counting);

#endif
