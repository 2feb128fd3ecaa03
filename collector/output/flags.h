/* The words of the `flags` column. */
#ifndef ROOF_COLLECTOR_FLAGS_H
#define ROOF_COLLECTOR_FLAGS_H

#include "collector/output/estimate.h"
#include "collector/program/device.h"
#include "roofline/model/row.h"

enum flag {
    FLAG_PARTIAL,
    FLAG_VARIES,
    FLAG_SHORT,
    FLAG_COLD,
    FLAG_CACHED,
    FLAG_CONCURRENT,
    FLAG_ABOVE_ROOF,
    FLAG_THROTTLED,
    FLAG_SAMPLED,
    FLAG_GRAPH,
    FLAG_MIXED,
    FLAG_SCALED,
    FLAG_APPORTIONED,
    /* Why counts are missing. */
    FLAG_WAITS,
    FLAG_HOST_MEMORY,
    FLAG_SIDE_EFFECTS,
    FLAG_RARE,
    FLAG_BUDGET,
    FLAG_BUSY,
    FLAG_REFUSED,
    FLAG_UNCOUNTABLE,
    FLAG_NO_COUNTER,
    FLAGS
};

#define MAX_FLAGS_TEXT 224

static inline unsigned flag_bit(enum flag flag)
{
    return 1U << flag;
}

/* Sets of flags: those that follow from how a group was measured, and from a finished row. */
unsigned flags_of_group(const struct device *device, const struct estimate *estimate);
unsigned flags_of_row(const struct device *device, const struct roof_row *row);

void flags_write(unsigned flags, char text[MAX_FLAGS_TEXT]);

#endif
