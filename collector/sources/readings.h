/* Turns the metrics that passes give into samples of quantities, and knows which pass comes next.
 */
#ifndef ROOF_COLLECTOR_READINGS_H
#define ROOF_COLLECTOR_READINGS_H

#include "collector/profile/samples.h"
#include "collector/sources/plan.h"

/* All of this goes with its plan. Samples outlive it. */
struct readings {
    const struct plan *plan;
    struct map progress;          /* of kernels and groups: see readings.c */
    double longest_ns, clock_mhz; /* of the longest counted kernel */
};

/* The pass that the group needs next for this role, or -1 if there is none or it can't be told. */
int readings_next_pass(const struct readings *readings, const struct group *group, enum role role);

/* `counts` has one value for each metric of the recipe. False if the pass did not really count. */
bool readings_fill(struct readings *readings, struct sample *sample, const struct recipe *recipe,
                   const double *counts);

/* A launch of the group gave no counts. One that fails again and again is left alone. */
void readings_note_failure(struct readings *readings, const struct group *group);
bool readings_have_failed(const struct readings *readings, const struct group *group);

#endif
