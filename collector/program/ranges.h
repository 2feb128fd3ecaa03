/* The tree of NVTX ranges and regions, and where each thread is in it. Safe from any thread. */
#ifndef ROOF_COLLECTOR_RANGES_H
#define ROOF_COLLECTOR_RANGES_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_RANGE_NAME 256
#define MAX_RANGES 16384
/* Names under one parent that differ only in their digits, before "#" replaces the digits. */
#define MAX_NUMBERED_RANGES 64

/* NULL stands for "outside every range". A range lives as long as the process. */
struct range;

struct position {
    struct range *range;
    bool selected; /* it passes ROOF_NVTX */
};

static inline bool positions_equal(struct position one, struct position other)
{
    return one.range == other.range && one.selected == other.selected;
}

/* Nested ranges of the calling thread. Both return the depth within `domain`, as NVTX does. */
int ranges_push(const void *domain, const char *name);
int ranges_pop(const void *domain);

/* Ranges of the whole process, which may overlap. */
uint64_t ranges_start(const char *name);
/* The same, but its digits are never replaced. */
uint64_t ranges_start_verbatim(const char *name);
void ranges_end(uint64_t id);

struct position ranges_position(void);

/* Where a node is that was captured at `inner` and is launched at `outer`. The ranges that both
 * begin with are named once. */
struct position ranges_join(struct position outer, struct position inner);

/*
 * A graph's node has its origin carried along with its position, in a range that stands for the
 * same one and has no name of its own. So its launches get a cell to themselves.
 */
struct launch_origin;
struct range *ranges_with_origin(struct range *range, const struct launch_origin *origin);
/* NULL for an ordinary range. */
const struct launch_origin *ranges_origin(const struct range *range);

/* The range that stands for all those past the limits. */
struct range *ranges_overflow(void);

/* Adds useful work to the calling thread's innermost range. False if there is none. */
bool ranges_declare(double flops, double bytes);

void ranges_forget_declared(void);

struct declared_work {
    double flops, bytes;
};

/* The range under which `range` is reported: itself, unless its digits came to be replaced. */
struct range *ranges_reported(struct range *range);
const char *ranges_path(const struct range *range);
/* The innermost range around `range`, itself included, with declared work; NULL if none has any. */
struct range *ranges_declarer(struct range *range, struct declared_work *total);

/* For pthread_atfork, so that no child inherits a held lock. */
void ranges_lock(void);
void ranges_unlock(void);

#endif
