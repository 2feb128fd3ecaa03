/* Counts one launch, if the scheduler wants that and it is safe. Under the collector's lock. */
#ifndef ROOF_COLLECTOR_COUNTED_LAUNCH_H
#define ROOF_COLLECTOR_COUNTED_LAUNCH_H

#include "collector/program/launch.h"
#include "collector/sources/counting.h"

enum counted {
    NOT_COUNTED,
    COUNTED_AT_SPEED, /* alone, but as fast as ever */
    COUNTED_SLOWLY,   /* patched or replayed */
};

/* If the launch is counted, the lock must be kept until counted_launch_end(). */
enum counted counted_launch_begin(struct counting *counting, const struct launch *launch,
                                  struct group *group);
void counted_launch_end(struct counting *counting, struct group *group, bool launched);

#endif
