/* What one SM of each product can do in a clock. docs/ceilings.md gives the sources. */
#ifndef ROOF_MODEL_PRODUCTS_H
#define ROOF_MODEL_PRODUCTS_H

#include "roofline/model/ceilings.h"

enum roof_product_mark {
    ROOF_SLOW_FP32_SUMS = 1 << 0, /* as in struct roof_ceilings */
    ROOF_RATES_UNKNOWN = 1 << 1,  /* it is slower than its relatives, whose rates these are */
};

struct roof_product {
    /* Whole words of the driver's name for it, split by "|". A final "*" stands for any ending. */
    const char *names;
    int capability; /* major * 10 + minor */
    int l1_bytes;
    double work[ROOF_WORK_KINDS]; /* a multiply-add is 2; 0 where it has no such unit */
    unsigned marks;
};

/* For a name that is not `known`, a product of the same generation; NULL for a new generation. */
const struct roof_product *roof_product_find(const struct roof_gpu_spec *gpu, bool *known);

#endif
