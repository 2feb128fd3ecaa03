/* The passes that count every quantity on one chip. Making a plan needs no GPU. */
#ifndef ROOF_COLLECTOR_PLAN_H
#define ROOF_COLLECTOR_PLAN_H

#include "collector/sources/backend.h"
#include "roofline/model/metrics.h"

#define MAX_PASSES 56

/* One metric's part in a quantity. */
struct term {
    const char *name;
    int quantity;
    double weight;
    unsigned trait;
    size_t pass;
};

/* What one window counts: one pass in place, or several by replay. */
struct recipe {
    struct metric_set set;
    uint64_t passes;
};

struct plan {
    const struct backend *backend;
    void *host;
    struct term terms[MAX_METRICS];
    size_t term_count;
    struct recipe passes[MAX_PASSES];
    size_t pass_count;
    /* Sets of passes, one bit each. */
    uint64_t of_role[ROLE_FOOTPRINT + 1], patching, replay_only;
    struct recipe everything, without_tensor; /* that a complete row needs */
    struct recipe with_causes, with_causes_without_tensor;
    /* The terms of each quantity are in these passes; 0 if the chip can't count it. */
    uint64_t of_quantity[QUANTITIES];
};

static inline uint64_t pass_bit(size_t pass)
{
    return 1ULL << pass;
}

/* Extra metrics that the chip lacks are left out. NULL on failure. It lives as long as the process.
 */
struct plan *plan_make(const struct backend *backend, const char *chip, const char *const *extras,
                       size_t extra_count);

/* The roles that these passes serve, one bit each; and the passes of these roles. */
unsigned plan_roles(const struct plan *plan, uint64_t passes);
uint64_t plan_passes(const struct plan *plan, unsigned roles);

/* The place of a metric in a set, or the set's count. */
size_t metric_set_find(const struct metric_set *set, const char *name);

#endif
