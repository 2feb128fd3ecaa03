/* One kernel's cells with their estimates, copied out of the profile a few at a time. */
#ifndef ROOF_COLLECTOR_SNAPSHOT_H
#define ROOF_COLLECTOR_SNAPSHOT_H

#include "collector/launches/gpus.h"
#include "collector/output/flags.h"

/* As in the `source` column. Where they are combined, the last one wins. */
enum origin {
    ORIGIN_INSTRUMENTED,
    ORIGIN_COUNTED,
    ORIGIN_REPLAYED,
    ORIGIN_MATCHED,
    ORIGIN_DECLARED,
    ORIGIN_TIMED,
};

/* The launches of one cell whose durations lie together. */
struct part {
    const struct group *group; /* of which only the geometry may be read without the lock */
    struct range *range;
    double launches, timed_launches, median_ns, mean_ns;
    enum origin origin;
    unsigned flags;
    bool complete, mixed_grids;
    double steady_share;       /* of the launches */
    double values[QUANTITIES]; /* for one launch; NaN where unknown */

    const struct launch_origin *launched_by; /* see split.h */
};

struct snapshot {
    struct part *parts;
    size_t count, capacity, group_count;
};

/* For at least the parts of one more cell. False if memory runs out. */
bool snapshot_make_room(struct snapshot *snapshot);

/* Replaces the snapshot's parts. False if the lock can't be had in this time, or memory runs out.
 */
bool snapshot_take(struct snapshot *snapshot, const struct gpu *gpu, const struct family *family,
                   double patience);

#endif
