/* The columns that ROOF_METRICS adds to roof's CSV. */
#ifndef ROOF_READ_METRIC_COLUMNS_H
#define ROOF_READ_METRIC_COLUMNS_H

#include "roofline/read/reader.h"

struct roof_metric_layout {
    struct {
        const char *name;
        size_t cell;
        bool warned;
    } columns[ROOF_MAX_EXTRA_METRICS];
    size_t count;
};

/* From the current record, a header. Its metrics join the table's. */
struct roof_metric_layout roof_metric_layout_of(struct roof_reader *reader);

/* The current record's values, for a row's `metrics`. Check `failed` afterwards. */
const struct roof_metric_cell *roof_metric_cells_read(struct roof_reader *reader,
                                                      struct roof_metric_layout *layout);

#endif
