#include "roofline/analysis/pair.h"

#include <string.h>

#include "roofline/analysis/origin.h"
#include "roofline/support/memory.h"

enum roof_grouping roof_pairs_grouping(enum roof_grouping by, const struct roof_table *before,
                                       const struct roof_table *after)
{
    if (by != ROOF_BY_ORIGIN)
        return by == ROOF_BY_ROW ? ROOF_BY_SHAPE : by;
    return roof_origin_names_any(before) && roof_origin_names_any(after) ? ROOF_BY_LASTING_ORIGIN
                                                                         : ROOF_BY_KERNEL;
}

struct roof_pair *roof_pairs_make(const struct roof_groups *before, const struct roof_groups *after,
                                  size_t *count)
{
    struct roof_pair *pairs = roof_array(before->count + after->count, sizeof *pairs);
    *count = 0;
    for (size_t b = 0, a = 0; b < before->count || a < after->count;) {
        int order = (b == before->count) - (a == after->count);
        if (order == 0)
            order = strcmp(before->rows[b].kernel, after->rows[a].kernel);
        if (order == 0 && after->by == ROOF_BY_SHAPE)
            order = roof_shape_order(&before->rows[b], &after->rows[a]);
        struct roof_pair *pair = &pairs[(*count)++];
        if (order <= 0)
            pair->before = &before->rows[b++];
        if (order >= 0)
            pair->after = &after->rows[a++];
    }
    return pairs;
}
