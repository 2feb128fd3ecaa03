/* One launch of a kernel, from before it is submitted to after that, on one thread. */
#ifndef ROOF_COLLECTOR_EAGER_H
#define ROOF_COLLECTOR_EAGER_H

#include "collector/launches/measure.h"
#include "collector/program/ranges.h"

struct flight {
    struct gpu *gpu; /* NULL if the launch is not followed */
    struct launch launch;
    struct kernel *kernel;
    struct cell *cell; /* NULL if it gets no row */
    uint32_t correlation;
    bool is_node; /* of a graph that runs node by node */

    struct measurement measurement;
    enum treatment treatment;
    struct bracket *bracket;
    bool watched;
};

/* For a launch call of the program's. Without the lock. It returns the function to launch. */
CUfunction eager_enter(const struct launch *launch, uint32_t correlation);
void eager_exit(bool launched);

/* The same for a launch whose first six fields are known. */
CUfunction flight_begin(struct flight *flight);
void flight_end(struct flight *flight, bool launched);

/* Under the lock. NULL if memory runs out. */
struct group *group_of_launch(struct gpu *gpu, struct kernel *kernel, const struct launch *launch);

#endif
