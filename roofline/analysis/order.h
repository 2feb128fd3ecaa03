/* Comparisons that also hold where values are unknown, as qsort() needs them to. */
#ifndef ROOF_ANALYSIS_ORDER_H
#define ROOF_ANALYSIS_ORDER_H

#include <string.h>

#include "roofline/model/columns.h"
#include "roofline/model/row.h"

/* The largest first, and unknown values last. */
static inline int roof_order_falling(double a, double b)
{
    if (!roof_known(a) || !roof_known(b))
        return roof_known(b) - roof_known(a);
    return (a < b) - (a > b);
}

/* Two unknown values are the same. */
static inline bool roof_same_cell(const struct roof_column *column, const struct roof_row *a,
                                  const struct roof_row *b)
{
    if (column->type == ROOF_COLUMN_TEXT)
        return strcmp(roof_column_text(column, a), roof_column_text(column, b)) == 0;
    return roof_order_falling(roof_column_number(column, a), roof_column_number(column, b)) == 0;
}

#endif
