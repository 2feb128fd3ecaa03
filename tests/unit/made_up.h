/* A profile whose launches, times and counts the test makes up. */
#ifndef ROOF_TESTS_UNIT_MADE_UP_H
#define ROOF_TESTS_UNIT_MADE_UP_H

#include "collector/profile/grouping.h"
#include "collector/profile/samples.h"

#define MADE_UP_KERNELS 64
#define DEVICE_MEMORY 0x7f1200000000ULL
#define HEAP_START 0x2000000ULL
#define HEAP_END 0x9000000ULL

extern struct made_up {
    struct profile profile;
    struct kernel kernels[MADE_UP_KERNELS];
    struct made_up *earlier;
} * made_up;

/* Starts a new one. */
void made_up_reset(void);

struct group *made_up_group(size_t kernel, uint32_t blocks, uint64_t argument);
/* Timed launches. */
void made_up_time(struct group *group, double nanoseconds, int launches);
/* A counted launch, in which each quantity is `value`. `own_ns` is NaN if counting slowed it. */
struct sample *made_up_count(struct group *group, enum role role, enum quality quality,
                             double own_ns, double value);

#endif
