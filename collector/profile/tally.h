/* The samples that a group has of each pass, and the quantities that follow from them. */
#ifndef ROOF_COLLECTOR_TALLY_H
#define ROOF_COLLECTOR_TALLY_H

#include "collector/profile/group.h"
#include "collector/sources/plan.h"

/* A better sample replaces all worse ones. */
enum quality {
    QUALITY_NONE,
    QUALITY_REPLAYED,
    QUALITY_FIRST_LAUNCH, /* in place, but with the caches as something else left them */
    QUALITY_WARM,
};

struct pass_tally {
    uint32_t samples;
    uint16_t pending, pending_warm; /* launches in the open window */
    uint8_t quality;
    float least, most; /* of the pass's main quantity */
};

struct tally {
    struct pass_tally *passes;
    double sums[]; /* one for each term */
};

/* Gives the group its tally if it has none. False if memory runs out. */
bool tally_prepare(const struct plan *plan, struct group *group);

/* Whether the sentinels show that the pass really counted, and no value is missing. */
bool tally_credible(const struct recipe *recipe, const double *values);

/* `values` has one entry for each metric of the recipe. */
void tally_add(const struct plan *plan, struct group *group, const struct recipe *recipe,
               const double *values, enum quality quality);

/* The passes with a sample, and those that the group needs to be complete as far as is known. */
uint64_t tally_taken(const struct plan *plan, const struct group *group);
uint64_t tally_needed(const struct plan *plan, const struct group *group);

/* The mean for one launch: NaN if it is not known, 0 if it was ruled out. */
double tally_value(const struct plan *plan, const struct group *group, int quantity);

/* The largest gap between samples of a pass of this role, over the largest sample. */
double tally_spread(const struct plan *plan, const struct group *group, enum role role);

/* The worst quality among the passes of this role that have samples. */
enum quality tally_quality(const struct plan *plan, const struct group *group, enum role role);

#endif
