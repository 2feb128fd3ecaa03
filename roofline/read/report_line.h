/* A row that `roof report --format csv` wrote, and so may stand for several. */
#ifndef ROOF_READ_REPORT_LINE_H
#define ROOF_READ_REPORT_LINE_H

#include "roofline/read/reader.h"

/* Cells by position; SIZE_MAX for one that the file lacks. */
struct roof_report_layout {
    size_t sums[ROOF_SUM_COLUMNS], advice, part, cautions, command, merged, roof_percent, modules,
        kernel;
};

/* From the current record, a header. */
struct roof_report_layout roof_report_layout_of(const struct roof_records *records);

/*
 * The table's last row was derived from `stated`, the current record's cells. If that is such a
 * line, its own values hold instead, and its sums are kept. Check `failed` afterwards.
 */
void roof_report_line_take(struct roof_reader *reader, const struct roof_report_layout *layout,
                           const struct roof_row *stated);

#endif
