/*
 * One GPU's counters over the run: getting them, sharing them with other processes, and what
 * follows when they fail. All of this is under the collector's lock, and what calls CUPTI needs the
 * gate closed.
 */
#ifndef ROOF_COLLECTOR_COUNTERS_H
#define ROOF_COLLECTOR_COUNTERS_H

#include "collector/base/claim.h"
#include "collector/program/device.h"
#include "collector/sources/planner.h"
#include "collector/sources/window.h"

struct counters {
    const struct device *device;
    struct profile *profile;
    struct planner planner;
    const struct plan *plan; /* NULL until the first launch, and if there is none */
    bool stopped, faulted, without_causes;
    struct roof_refusal refusal_of_causes; /* which a later failure may follow from */

    struct window window;
    int pass;          /* that was last taken in place in this session, or -1 */
    bool patched;      /* the session is of the kind that replays and patched code need */
    double kept_bytes; /* of device memory, by the replays of this session */
    uint64_t opened_at, last_used; /* on the launch clock */
    double last_used_at;

    struct claim claim;
    double claimed_at, retry_at;
};

/* Starts on the plan. In `time` mode, and if twins alone are to count, there is none. */
void counters_prepare(struct counters *counters, const struct device *device,
                      struct profile *profile);

/* Whether there is a plan and counting goes on. The first call waits for the plan. */
bool counters_ready(struct counters *counters);

/* Those that can be had, once the counters are ready. */
unsigned counters_cause_roles(const struct counters *counters);

/* What it takes to get from the present setting to this pass, or with -1 to a replay. */
double counters_setup_seconds(const struct counters *counters, int pass);

/* Of the current context's device. Other processes count as using it too. */
struct device_memory {
    double used, free;
} counters_memory(void);

/* Whether another process had them a moment ago. */
bool counters_are_taken(const struct counters *counters);
/* Whether this process has the GPU's counters to itself. It never waits. */
bool counters_claim(struct counters *counters);

/* Around one counted launch. After a failure they change the back end, or stop. `cell` is NULL if
 * the launch failed. */
bool counters_begin(struct counters *counters, CUcontext context, const struct recipe *recipe,
                    enum window_style style, size_t capacity);
struct sample *counters_end(struct counters *counters, const struct cell *cell, unsigned roles,
                            enum quality quality);

/* Reads the open window; and that, then gives the counters back. */
void counters_read(struct counters *counters);
void counters_release(struct counters *counters);

/* Whether they are idle or another process has waited long enough. */
bool counters_should_release(const struct counters *counters);

void counters_forget_context(struct counters *counters, CUcontext context);

/* At the end of the run, after the last window: says so if one kind of pass never gave anything. */
void counters_conclude(struct counters *counters);

#endif
