/* Finds the loop in a sequence of launches, from the order of their kernels alone. */
#ifndef ROOF_COLLECTOR_LOOPS_H
#define ROOF_COLLECTOR_LOOPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KERNEL_TAG_BITS 28

/* How much roof slowed a launch or a step. */
enum slowing {
    SLOWED_LEAST,
    SLOWED_BY_TIMING,
    SLOWED_BY_WATCHING, /* origins were being learnt, or the counters were open */
    SLOWED_BY_COUNTING,
};

struct logged_launch {
    struct cell *cell;
    uint32_t microseconds; /* of the host's clock; they wrap around */
    uint32_t kernel : KERNEL_TAG_BITS, slowing : 2;
};

/* A step begins where one kernel follows a certain other, and has about `length` launches. */
struct rhythm {
    uint64_t pair;
    size_t length; /* 0 if there is no loop */
};

static inline uint64_t pair_at(const struct logged_launch *launch)
{
    return (uint64_t)launch[-1].kernel << KERNEL_TAG_BITS | launch->kernel;
}

struct rhythm loops_find(const struct logged_launch *log, size_t count);

/* Where the next step would begin after `place`; `count` if none does. */
size_t loops_next(const struct logged_launch *log, size_t count, struct rhythm rhythm,
                  size_t place);

bool loops_is_step(struct rhythm rhythm, size_t length);

#endif
