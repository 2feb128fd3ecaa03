/* What can be measured about one launch. */
#ifndef ROOF_MODEL_QUANTITIES_H
#define ROOF_MODEL_QUANTITIES_H

#include "roofline/model/ceilings.h"
#include "roofline/model/options.h"

/* The first quantities are the kinds of work, numbered as in enum roof_work. */
enum quantity {
    QUANTITY_DRAM_READ = ROOF_WORK_KINDS,
    QUANTITY_DRAM_WRITE,
    QUANTITY_FOOTPRINT_READ,
    QUANTITY_FOOTPRINT_WRITE,
    QUANTITY_L2,
    QUANTITY_L1,
    QUANTITY_L2_WRITTEN, /* by the kernel itself */
    QUANTITY_DURATION,
    QUANTITY_CYCLES,
    QUANTITY_TENSOR_INSTRUCTIONS,
    QUANTITY_BRANCHES,

    /* The evidence for a cause. "Busy" is the percentage of the time that a unit works. */
    QUANTITY_ACTIVE_CYCLES, /* of the mean SM; the first of ROLE_UNITS */
    QUANTITY_MOST_ACTIVE_CYCLES,
    QUANTITY_WARP_INSTRUCTIONS,
    QUANTITY_THREAD_INSTRUCTIONS,
    QUANTITY_OCCUPANCY,
    QUANTITY_ISSUE_BUSY,
    QUANTITY_FP64_BUSY,
    QUANTITY_L1_BUSY,
    QUANTITY_ATOMIC_BUSY,
    QUANTITY_LOADS, /* the first of ROLE_SECTORS */
    QUANTITY_STORES,
    QUANTITY_LOAD_SECTORS,
    QUANTITY_STORE_SECTORS,
    QUANTITY_L2_BUSY,
    QUANTITY_LOAD_STORE_BUSY,
    QUANTITY_SHARED_BUSY, /* the first of ROLE_BANKS */
    QUANTITY_CONFLICT_BUSY,
    QUANTITY_SHARED_ATOMIC_BUSY,
    QUANTITY_LOCAL_ACCESSES,
    QUANTITY_INTEGER_BUSY,
    QUANTITY_SPECIAL_BUSY,
    QUANTITY_L2_OUTPUT_BUSY,

    QUANTITY_EXTRA, /* the first of ROOF_METRICS */
    QUANTITIES = QUANTITY_EXTRA + ROOF_MAX_EXTRA_METRICS
};

static inline bool quantity_is_tensor_work(int quantity)
{
    return quantity < ROOF_WORK_KINDS && roof_work_is_tensor(quantity);
}

#endif
