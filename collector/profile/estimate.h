/* The counts of launches of a given duration, from the samples that did the same work. */
#ifndef ROOF_COLLECTOR_ESTIMATE_H
#define ROOF_COLLECTOR_ESTIMATE_H

#include "collector/profile/samples.h"

/* How well the quantities of one role are known. */
struct evidence {
    unsigned used;  /* samples that stand for the launches; 0 if there is no estimate */
    unsigned taken; /* all of the group's own, whatever work they did */
    bool unread;    /* one that is used still waits in a window */
    bool by_twins, borrowed, scaled, varies;
    enum quality quality;
    /* Relative errors: from the scatter of the samples, and from durations that none of them had.
     */
    double scatter, distance;
};

/* Fills in the role's `values` for one launch, NaN where unknown. With NULL, samples that are not
 * read yet count as evidence too. */
struct evidence estimate(const struct profile *profile, const struct group *group, struct band band,
                         enum role role, double *values);

#endif
