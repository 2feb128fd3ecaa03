/* What the real host library says about the chips that it knows. None of it needs a GPU. */
#ifndef ROOF_TESTS_REAL_CUPTI_H
#define ROOF_TESTS_REAL_CUPTI_H

#include <stdbool.h>
#include <stddef.h>

struct names {
    const char *const *at;
    size_t count;
};

/* Loads the CUPTI that the build found, or the one in ROOF_CUPTI. Returns NULL or the problem. */
const char *real_cupti_load(void);

/* From 13.2, CUPTI's own functions need a driver. libnvperf_host.so needs none. */
bool real_cupti_answers(void);

/* Without Kepler, which CUPTI 12.0 still lists, and the chips that docs/gpus.md calls unchecked. */
struct names real_cupti_chips(void);
/* Every counter of the chip, without roll-up. It is valid until the next call. */
struct names real_cupti_counters(const char *chip);

bool names_include(struct names names, const char *name);

#endif
