#include "roofline/read/report_line.h"

#include <stdint.h>
#include <string.h>

#include "roofline/model/columns.h"
#include "roofline/model/csv_writer.h"
#include "roofline/support/memory.h"

struct roof_report_layout roof_report_layout_of(const struct roof_records *records)
{
    struct roof_report_layout layout = {.advice = roof_records_find(records, "advice"),
                                        .part = roof_records_find(records, "advice_part"),
                                        .cautions = roof_records_find(records, "cautions"),
                                        .command = roof_records_find(records, "ncu_command"),
                                        .merged = roof_records_find(records, "merged"),
                                        .kernel = roof_records_find(records, "main_kernel"),
                                        .modules = roof_records_find(records, "modules"),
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

static const char *keep_cell(struct roof_reader *reader, size_t cell)
{
    return roof_reader_keep(reader, roof_csv_unguard(roof_records_cell(&reader->records, cell)));
}

/* Only advice about a part is kept. That about the whole line follows from its cells again. */
static const struct roof_stated_advice *keep_advice(struct roof_reader *reader,
                                                    const struct roof_report_layout *layout)
{
    if (!*roof_records_cell(&reader->records, layout->part))
        return NULL;
    struct roof_stated_advice advice = {
        keep_cell(reader, layout->advice), keep_cell(reader, layout->part),
        keep_cell(reader, layout->cautions), keep_cell(reader, layout->command),
        keep_cell(reader, layout->kernel)};
    return roof_pool_copy(&reader->table->storage->texts, &advice, sizeof advice);
}

/* But for the rounding of a file's numbers. */
static bool is_same(double one, double other)
{
    return roof_known(one) == roof_known(other) && !(fabs(one - other) > 1 + 1e-6 * fabs(one));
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
    row->advice = keep_advice(reader, layout);
    if (row->advice)
        row->cause = stated->cause;
    roof_notation_read(&reader->notation, records, layout->modules, "modules", false,
                       &row->modules);

    struct roof_sums sums = roof_sums_of_row(row);
    for (size_t i = 0; i < ROOF_SUM_COLUMNS && !records->failed; i++) {
        const struct roof_sum_column *column = &roof_sum_columns[i];
        double *sum = (double *)((char *)&sums + column->offset), own = *sum;
        if (layout->sums[i] != SIZE_MAX)
            roof_notation_read(&reader->notation, records, layout->sums[i], column->name, false,
                               sum);
        table->has_merged_lines |= !is_same(*sum, own);
    }
    for (unsigned bit = 1; bit < ROOF_MERGED_ALL; bit <<= 1) {
        if (strcasestr(roof_records_cell(records, layout->merged), roof_merged_names[bit]))
            sums.merged |= bit;
    }
    table->has_merged_lines |= sums.merged || row->advice;
    table->stated = roof_array_grow(table->stated, table->stated_count,
                                    &table->storage->stated_capacity, sizeof *table->stated);
    table->stated[table->stated_count++] = (struct roof_stated_sums){table->count - 1, sums};
}
