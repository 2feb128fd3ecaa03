/* Which groups are worth the passes that show why they are under their roof. Under the lock. */
#ifndef ROOF_COLLECTOR_INQUIRY_H
#define ROOF_COLLECTOR_INQUIRY_H

#include "collector/policy/policy.h"

struct inquiry {
    const struct roof_ceilings *ceilings;
    unsigned roles;                    /* that the counters can give */
    double spent_seconds, run_seconds; /* on causes so far, and in all */
};

/* Adds to the need, which has the other roles already. It never counts these roles as missing. */
void inquiry_review(const struct profile *profile, const struct group *group, struct band band,
                    struct inquiry inquiry, struct need *need);

#endif
