/* A made-up chip and its kernels, for the parts of the collector that never call CUDA. */
#ifndef ROOF_TESTS_MADE_UP_H
#define ROOF_TESTS_MADE_UP_H

#include "collector/profile/grouping.h"
#include "collector/profile/tally.h"

#define MADE_UP_FUNCTIONS 64
/* Words from here on for 4 GiB are addresses, and those in the second range are in the heap. */
#define DEVICE_MEMORY 0x7f0000000000
#define HEAP_START 0x1000000
#define HEAP_END 0x9000000

/* What one launch does. */
struct work {
    double ns, read, written, dirty_before;
    double ffma, hfma, bf16, fp16, tf32;
};

extern struct grouping made_up_grouping;
extern struct function *made_up_functions;

/* Forgets all groups, and makes the functions plain ones. */
void made_up_reset(void);

/* Traffic, then a pass each for bf16, fp16 and tf32, then arithmetic. The chip lacks the metrics
 * with `lacks` in their name, unless that is NULL. */
const struct plan *made_up_plan(const char *lacks);

/* The group of a launch with one argument. */
struct group *made_up_group(size_t function, uint32_t blocks, uint64_t argument);

void made_up_values(const struct recipe *recipe, struct work work, double *values);
void made_up_count(const struct plan *plan, struct group *group, const struct recipe *recipe,
                   struct work work, enum quality quality);
void made_up_time(struct group *group, double nanoseconds);

#endif
