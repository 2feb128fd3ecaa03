/* Where a group's counts come from, and which groups are one roofline point. */
#ifndef ROOF_COLLECTOR_ESTIMATE_H
#define ROOF_COLLECTOR_ESTIMATE_H

#include "collector/profile/tally.h"

/* As in the `source` column. Where they are combined, the last one wins. */
enum source {
    SOURCE_COUNTED,
    SOURCE_REPLAYED,
    SOURCE_MATCHED,
    SOURCE_DECLARED,
    SOURCE_TIMED,
};

struct estimate {
    const struct group *group;
    const struct group *counted; /* whose tally it is: its own, another's, or NULL */
    enum source source;
    bool complete, scaled;
    double duration_ns;
    double values[QUANTITIES]; /* for one launch; NaN where unknown */
};

/* `plan` is NULL if the device has no counters. */
struct estimate estimate_of(const struct plan *plan, const struct group *group);

/* For two groups of one kernel, whose arguments differ in something that may not matter. */
bool estimate_same_work(const struct estimate *one, const struct estimate *other);

#endif
