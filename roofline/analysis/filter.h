/* Picks rows by name, as the collector's options of the same names pick launches. */
#ifndef ROOF_ANALYSIS_FILTER_H
#define ROOF_ANALYSIS_FILTER_H

#include <stdbool.h>
#include <stddef.h>

#include "roofline/read/table.h"

/* POSIX extended regular expressions; NULL where the option was not given. */
struct roof_filter {
    const char *kernels, *exclude, *nvtx, *where;
};

static inline bool roof_filter_is_set(const struct roof_filter *filter)
{
    return filter->kernels || filter->exclude || filter->nvtx || filter->where;
}

/*
 * A list of the rows that pass, in order, which the caller frees; *count becomes its length. On a
 * bad pattern it names the option on standard error and returns NULL.
 */
const struct roof_row **roof_filter_select(const struct roof_filter *filter,
                                           const struct roof_row *rows, size_t *count);

/* The same, but it leaves only those rows in the table. Lines of a report then lose their sums. */
bool roof_filter_apply(const struct roof_filter *filter, struct roof_table *table);

#endif
