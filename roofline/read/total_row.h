/* A row of totals, which users add in a spreadsheet, must not count as a kernel. */
#ifndef ROOF_READ_TOTAL_ROW_H
#define ROOF_READ_TOTAL_ROW_H

#include "roofline/read/records.h"

/* Start from all zeros under each header. */
struct roof_running_total {
    double time, time_since_total;
    size_t rows;
    long line_like_total; /* of the last row so far, if its time is the sum of those above */
};

/* For a row that is known to be a kernel. */
void roof_total_row_add(struct roof_running_total *sums, double time);

/*
 * For any other: whether the current record, whose kernel and time these are, is to be left out.
 * Says so on standard error, and also where the row is in doubt.
 */
bool roof_total_row_take(struct roof_running_total *sums, const struct roof_records *records,
                         const char *kernel, double time);

/* After the table's last row, which may be a total under a name in any language. */
void roof_total_row_finish(const struct roof_running_total *sums,
                           const struct roof_records *records);

#endif
