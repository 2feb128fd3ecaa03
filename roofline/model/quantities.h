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
    QUANTITY_EXTRA, /* the first of ROOF_METRICS */
    QUANTITIES = QUANTITY_EXTRA + ROOF_MAX_EXTRA_METRICS
};

static inline bool quantity_is_tensor_work(int quantity)
{
    return quantity < ROOF_WORK_KINDS && roof_work_is_tensor(quantity);
}

#endif
