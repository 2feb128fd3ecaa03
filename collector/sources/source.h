/* The ways to measure a launch, behind one interface. All of this is under the collector's lock. */
#ifndef ROOF_COLLECTOR_SOURCE_H
#define ROOF_COLLECTOR_SOURCE_H

#include "collector/policy/policy.h"
#include "collector/sources/counters.h"

struct measurement {
    struct counters *counters;
    const struct launch *launch;
    struct cell *cell;

    /* How things stand. */
    double expected_ns;          /* NaN if the launch's duration is unknown */
    struct device_memory memory; /* before it */
    enum reason not_stopped;     /* why the GPU is not stopped for it */
    bool has_run;                /* already, and can only be repeated */
    bool has_counters, may_have_twin;
    bool runs_in_company; /* It or other work may wait, or another process has the counters. */
    unsigned busy_twins;  /* the kinds that this launch can't have now, one bit each */

    /* What is done. */
    double since;
    struct offer offer;
    CUfunction instead; /* of the kernel, or NULL */
    struct sample *twin_sample;
};

struct source {
    const char *name;
    bool uses_counters;
    bool spoils_record; /* so that the launch must get none */

    /* Adds what it can do for this need, and at what cost. */
    void (*offer)(const struct measurement *measurement, struct situation *situation);

    /* If not NULL: what must be done first, and before the GPU's memory is saved. */
    bool (*prepare)(struct measurement *measurement);
    /* Around the launch. Only a begin that succeeded has an end, which returns the sample that the
     * counters' counts will go to, if there is one. */
    bool (*begin)(struct measurement *measurement);
    struct sample *(*end)(struct measurement *measurement, bool launched);
};

/* One pass of the hardware counters, on a launch that runs once and as it is. */
extern const struct source hardware_source;
/* One pass of counting code that CUPTI patches into the kernel. */
extern const struct source patched_source;
/* All passes: CUPTI runs the launch once for each, and restores device memory in between. */
extern const struct source replay_source;
/* The kernel's twin in its place, alone or under the traffic pass. */
extern const struct source twin_source, counted_twin_source;

/* Whether twins may serve this launch's group, so that CUPTI's patched code need not. */
bool twin_may_serve(const struct measurement *measurement);
/* For a launch that the GPU could not be stopped for: makes a twin that can be loaded later. */
void twin_order_for_later(const struct measurement *measurement);

/* What it takes to save the GPU's memory and to restore it this many times. */
struct cost cost_of_restoring(const struct measurement *measurement, double times);
/* Why the launch can't be repeated, if so. */
enum reason obstacle_to_repeating(const struct measurement *measurement);

#endif
