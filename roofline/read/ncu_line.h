/* The lines of an Nsight Compute table: which they are, and what their cells say of a launch. */
#ifndef ROOF_READ_NCU_LINE_H
#define ROOF_READ_NCU_LINE_H

#include "roofline/read/ncu_launch.h"
#include "roofline/read/reader.h"

#define ROOF_NCU_DEVICE_NAME "device__attribute_display_name"

/* Cells by position; SIZE_MAX for one that the table lacks. */
struct roof_ncu_layout {
    size_t width;
    size_t id, kernel, pid, host, grid, block, device, capability, ranges;
    size_t range_fields; /* how many fields follow a range's name */
    size_t section, item, name, unit, value;
};

/* Each function works on the reader's current record. Check its `failed` afterwards. */
struct roof_ncu_lines {
    struct roof_reader *reader;
    struct roof_ncu_layout at;
    const char *last_pid; /* of the last row; NULL before the first */
};

static inline const char *roof_ncu_cell(const struct roof_ncu_lines *lines, size_t index)
{
    return roof_records_cell(&lines->reader->records, index);
}

void roof_ncu_line_read_header(struct roof_ncu_lines *lines);

/* False for other text, such as the program's. A row that is damaged fails the file. */
bool roof_ncu_line_is_row(struct roof_ncu_lines *lines);

/* The row's ID, with whatever follows its digits. */
const char *roof_ncu_line_id(const struct roof_ncu_lines *lines);

void roof_ncu_line_begin_launch(struct roof_ncu_lines *lines, struct roof_ncu_launch *launch);

/* A metric that is of use, in the unit that the table has it in. */
struct roof_ncu_column {
    const char *name;
    struct roof_ncu_metric metric;
    bool whole;
};

bool roof_ncu_line_find_metric(struct roof_ncu_lines *lines, const char *name, const char *unit,
                               struct roof_ncu_column *column);
void roof_ncu_line_take_value(struct roof_ncu_lines *lines, size_t index,
                              const struct roof_ncu_column *column, struct roof_ncu_launch *launch);

#endif
