#include "roofline/read/report_line.h"

#include <stdint.h>
#include <string.h>

#include "roofline/model/columns.h"
#include "roofline/support/memory.h"

struct roof_report_layout roof_report_layout_of(const struct roof_records *records)
{
    struct roof_report_layout layout = {.advice = roof_records_find(records, "advice"),
                                        .merged = roof_records_find(records, "merged"),
                                        .roof_percent = roof_records_find(records, "roof_percent")};
    for (size_t i = 0; i < ROOF_SUM_COLUMNS; i++)
        layout.sums[i] = roof_records_find(records, roof_sum_columns[i].name);
    return layout;
}

static void restore(struct roof_row *row, const struct roof_row *stated, bool has_standing)
{
    for (size_t i = 0; i < roof_column_count; i++) {
        const struct roof_column *column = &roof_columns[i];
        if (column->type != ROOF_COLUMN_TEXT && roof_known(roof_column_number(column, stated)))
            roof_column_set_number(column, row, roof_column_number(column, stated));
    }
    /* Means can give a verdict where none of the parts had one. */
    if (has_standing) {
        row->roof_percent = stated->roof_percent;
        row->bound = stated->bound;
    }
}

void roof_report_line_take(struct roof_reader *reader, const struct roof_report_layout *layout,
                           const struct roof_row *stated)
{
    struct roof_records *records = &reader->records;
    struct roof_table *table = reader->table;
    if (layout->sums[0] == SIZE_MAX || !*roof_records_cell(records, layout->advice))
        return;
    struct roof_row *row = &table->rows[table->count - 1];
    restore(row, stated, layout->roof_percent != SIZE_MAX);

    struct roof_sums sums = roof_sums_of_row(row);
    for (size_t i = 0; i < ROOF_SUM_COLUMNS && !records->failed; i++) {
        const struct roof_sum_column *column = &roof_sum_columns[i];
        if (layout->sums[i] != SIZE_MAX)
            roof_notation_read(&reader->notation, records, layout->sums[i], column->name, false,
                               (double *)((char *)&sums + column->offset));
    }
    for (unsigned bit = 1; bit < ROOF_MERGED_ALL; bit <<= 1) {
        if (strcasestr(roof_records_cell(records, layout->merged), roof_merged_names[bit]))
            sums.merged |= bit;
    }
    table->stated = roof_array_grow(table->stated, table->stated_count,
                                    &table->storage->stated_capacity, sizeof *table->stated);
    table->stated[table->stated_count++] = (struct roof_stated_sums){table->count - 1, sums};
}
