/* The ways to measure a launch, behind one interface. All of this is under the collector's lock. */
#ifndef ROOF_COLLECTOR_SOURCE_H
#define ROOF_COLLECTOR_SOURCE_H

#include "collector/policy/policy.h"
#include "collector/sources/counters.h"

struct measurement {
    struct counters *counters;
    const struct launch *launch;
    struct cell *cell;
    double expected_ns;          /* NaN if the launch's duration is unknown */
    struct device_memory memory; /* before it */
    double since;
    struct offer offer; /* the one that was taken */
};

struct source {
    const char *name;
    bool slows_launch; /* so that it has no time of its own, and must get no activity record */

    /* Adds what it can do for this need, and at what cost. */
    void (*offer)(const struct measurement *measurement, struct situation *situation);

    /* Around the launch, with the gate closed. Only a begin that succeeded has an end, which
     * returns the sample that the counts will go to, if there is one. */
    bool (*begin)(const struct measurement *measurement);
    struct sample *(*end)(const struct measurement *measurement, bool launched);
};

/* One pass of the hardware counters, on a launch that runs once and as it is. */
extern const struct source hardware_source;
/* One pass of counting code that CUPTI patches into the kernel. */
extern const struct source patched_source;
/* All passes: CUPTI runs the launch once for each, and restores device memory in between. */
extern const struct source replay_source;

#endif
