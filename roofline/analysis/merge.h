/* Several rows as one. */
#ifndef ROOF_ANALYSIS_MERGE_H
#define ROOF_ANALYSIS_MERGE_H

#include <stddef.h>

#include "roofline/read/pool.h"
#include "roofline/read/table.h"

/*
 * `launches` and `total_time_ns` are sums over all parts. The counts and `time_ns` are means per
 * launch over the parts that have counts, so rates stay true; if that leaves a part out, the row is
 * flagged `partial`. `roof_percent` holds each part against its own roof, and `bound` is that of
 * most of the time. A ceiling keeps the sum of the parts' least times. Flags are joined, and
 * metrics are combined as roof_metric_combination() says, and origins as roof_origin_merge() does.
 * `cause` is that of roof_lead_of(). Other fields are kept where all parts agree, else empty,
 * but `source` is the least direct one and `ceilings` may be "mixed". New strings go into `texts`.
 */
struct roof_row roof_merge_rows(const struct roof_row *const *rows, size_t count,
                                struct roof_pool *texts);

/* The parts are rows of `table`. */
struct roof_sums roof_merge_sums(const struct roof_table *table,
                                 const struct roof_row *const *parts, size_t count);

#endif
