/* The words of the `flags` column. */
#ifndef ROOF_COLLECTOR_FLAGS_H
#define ROOF_COLLECTOR_FLAGS_H

#include "collector/launches/gpus.h"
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
    FLAG_GUESSED_ROOF,
    FLAG_FOOTPRINT,
    FLAG_TWIN_TIME,
    FLAG_UNSEEN,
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
    FLAG_NO_MEMORY,
    FLAG_CHANGED,
    FLAG_NO_TWIN,
    FLAGS
};

#define MAX_FLAGS_TEXT 320

static inline unsigned flag_bit(enum flag flag)
{
    return 1U << flag;
}

static inline unsigned flag_if(bool condition, enum flag flag)
{
    return condition ? flag_bit(flag) : 0;
}

/* The set of those that follow from a finished row, which has the `known` ones. */
unsigned flags_of_row(const struct gpu *gpu, const struct roof_row *row, unsigned known);

void flags_write(unsigned flags, char text[MAX_FLAGS_TEXT]);

#endif
