#include "roofline/read/own_format.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/model/columns.h"
#include "roofline/model/csv_writer.h"
#include "roofline/read/metric_columns.h"
#include "roofline/read/report_line.h"
#include "roofline/read/total_row.h"
#include "roofline/support/memory.h"

/* A cell whose title came before, as a name in ROOF_METRICS may have. It must be empty. */
struct repeat {
    size_t cell;
    const char *title;
};

struct layout {
    long line;
    size_t width;
    size_t *cell_of; /* for each of roof_columns; SIZE_MAX where the file lacks it */
    size_t schema, kernel, time, flops;
    const char *time_title; /* total_time_ns if the file has it, else time_ns */
    struct repeat *repeats;
    size_t repeat_count;
    struct roof_report_layout report;
    struct roof_metric_layout metrics;
};

/* "Time ns" and "time-ns" are time_ns. */
static const struct roof_column *column_named(const char *cell)
{
    char name[40];
    size_t length = 0;
    for (cell += strspn(cell, " "); *cell && length < sizeof name - 1; cell++)
        name[length++] = isalnum((unsigned char)*cell) ? *cell : (char)'_';
    while (length > 0 && name[length - 1] == '_')
        length--;
    name[length] = '\0';
    return roof_column_find(name);
}

static bool has_title(const struct roof_records *records, const char *name)
{
    const struct roof_column *column = roof_column_find(name);
    for (size_t i = 0; i < records->count; i++) {
        if (column_named(roof_records_cell(records, i)) == column)
            return true;
    }
    return false;
}

bool roof_own_names_columns(const struct roof_records *records)
{
    size_t known = 0;
    for (size_t i = 0; i < records->count; i++)
        known += column_named(roof_records_cell(records, i)) != NULL;
    return known >= 2 && (has_title(records, "kernel") || has_title(records, "schema"));
}

/* A newer schema may have other columns; its rows will show that it is one. */
bool roof_own_is_header(const struct roof_records *records)
{
    return roof_own_names_columns(records) &&
           (has_title(records, "schema") || has_title(records, "time_ns") ||
            has_title(records, "total_time_ns"));
}

static size_t cell_of(const struct layout *layout, const char *name)
{
    return layout->cell_of[roof_column_find(name) - roof_columns];
}

static void read_layout(struct roof_reader *reader, struct layout *layout)
{
    const struct roof_records *records = &reader->records;
    memset(layout->cell_of, 0xff, roof_column_count * sizeof *layout->cell_of);
    free(layout->repeats);
    layout->repeats = roof_array(records->count, sizeof *layout->repeats);
    layout->width = layout->repeat_count = 0;
    for (size_t i = 0; i < records->count; i++) {
        if (*roof_records_cell(records, i))
            layout->width = i + 1;
        const struct roof_column *column = column_named(roof_records_cell(records, i));
        if (column && layout->cell_of[column - roof_columns] != SIZE_MAX)
            layout->repeats[layout->repeat_count++] = (struct repeat){i, column->name};
        else if (column)
            layout->cell_of[column - roof_columns] = i;
    }
    layout->schema = cell_of(layout, "schema");
    layout->kernel = cell_of(layout, "kernel");
    layout->flops = cell_of(layout, "flops");
    layout->time_title = cell_of(layout, "total_time_ns") == SIZE_MAX ? "time_ns" : "total_time_ns";
    layout->time = cell_of(layout, layout->time_title);
    layout->line = records->line;
    layout->report = roof_report_layout_of(records);
    reader->table->steps_were_sought |=
        cell_of(layout, "run_steps") != SIZE_MAX && layout->report.sums[0] == SIZE_MAX;
    layout->metrics = roof_metric_layout_of(reader);
}

/* Names may be titles, as in a kernel `kernel` in a range `block`, but a time is never a word. */
static bool is_next_header(const struct roof_records *records, const struct layout *layout)
{
    const char *time = roof_records_cell(records, layout->time);
    return (layout->time >= records->count || isalpha((unsigned char)time[strspn(time, " ")])) &&
           roof_own_is_header(records);
}

/* Before the other columns, which a newer schema may have changed. */
static bool check_schema(struct roof_reader *reader, size_t cell)
{
    double schema;
    if (!roof_notation_read(&reader->notation, &reader->records, cell, "schema", false, &schema))
        return false;
    return !(schema > ROOF_SCHEMA) ||
           roof_records_fail(&reader->records,
                             "schema %g is newer than this roof's %d; read it with a newer roof",
                             schema, ROOF_SCHEMA);
}

static bool check_columns(struct roof_records *records, const struct layout *layout)
{
    if (layout->kernel != SIZE_MAX && layout->time != SIZE_MAX)
        return true;
    records->line = layout->line;
    return roof_records_fail(records, "the header has no %s column",
                             layout->kernel == SIZE_MAX ? "kernel" : "time_ns");
}

static bool check_repeats(struct roof_records *records, const struct layout *layout)
{
    for (size_t i = 0; i < layout->repeat_count; i++) {
        if (*roof_records_cell(records, layout->repeats[i].cell)) {
            records->line = layout->line;
            return roof_records_fail(records, "the header has %s twice", layout->repeats[i].title);
        }
    }
    return true;
}

/* These columns hold roof's own words, which an editor may have capitalised. */
static const char *keep_text(struct roof_reader *reader, const struct roof_column *column,
                             const char *text)
{
    size_t at = column->offset;
    if (at != offsetof(struct roof_row, bound) && at != offsetof(struct roof_row, source) &&
        at != offsetof(struct roof_row, flags) && at != offsetof(struct roof_row, ceilings) &&
        at != offsetof(struct roof_row, phase) && at != offsetof(struct roof_row, cause))
        return roof_reader_keep(reader, text);
    char *lower = roof_allocated(strdup(text + strspn(text, " ")));
    size_t length = 0;
    for (; lower[length]; length++)
        lower[length] = (char)tolower((unsigned char)lower[length]);
    while (length > 0 && lower[length - 1] == ' ')
        lower[--length] = '\0';
    return roof_pool_take(&reader->table->storage->texts, lower);
}

static bool check_row(struct roof_records *records, const struct roof_row *row)
{
    const char *kind = row->ceilings;
    if (*kind && strcmp(kind, "measured") != 0 && strcmp(kind, "theoretical") != 0 &&
        strcmp(kind, "mixed") != 0)
        return roof_records_fail(records, "ceilings is \"%.40s\", not measured or theoretical",
                                 kind);
    return *row->kernel || roof_records_fail(records, "the row has no kernel name");
}

/* `row` holds the row before, whose texts this one mostly repeats. */
static bool read_cells(struct roof_reader *reader, const struct layout *layout,
                       struct roof_row *row)
{
    for (size_t i = 0; i < roof_column_count; i++) {
        const struct roof_column *column = &roof_columns[i];
        if (column->type == ROOF_COLUMN_TEXT) {
            const char *text =
                roof_csv_unguard(roof_records_cell(&reader->records, layout->cell_of[i]));
            if (strcmp(text, roof_column_text(column, row)) != 0)
                roof_column_set_text(column, row, keep_text(reader, column, text));
            continue;
        }
        double value;
        if (!roof_notation_read(&reader->notation, &reader->records, layout->cell_of[i],
                                column->name, false, &value))
            return false;
        roof_column_set_number(column, row, value);
    }
    return check_row(&reader->records, row);
}

/* What roof wrote has its schema, and is a kernel under any name. Check `failed` afterwards. */
static bool is_total(struct roof_reader *reader, const struct layout *layout,
                     struct roof_running_total *sums)
{
    struct roof_records *records = &reader->records;
    double time;
    if (!roof_notation_read(&reader->notation, records, layout->time, layout->time_title, false,
                            &time))
        return false;
    if (strcmp(roof_records_cell(records, layout->schema), "1") != 0)
        return roof_total_row_take(sums, records, roof_records_cell(records, layout->kernel), time);
    roof_total_row_add(sums, time);
    return false;
}

static void read_row(struct roof_reader *reader, struct layout *layout, struct roof_row *row)
{
    struct roof_records *records = &reader->records;
    if (!check_schema(reader, layout->schema) || !check_columns(records, layout) ||
        !check_repeats(records, layout) || !read_cells(reader, layout, row))
        return;
    /* In a file without the total, the types that it has are all there are. */
    if (layout->flops == SIZE_MAX)
        row->flops = roof_row_known_flops(row);
    row->metrics = roof_metric_cells_read(reader, &layout->metrics);
    roof_reader_add(reader, row);
    roof_report_line_take(reader, &layout->report, row);
    /* roof ends every line, but an editor may not, so this is no error. */
    if (layout->schema != SIZE_MAX && records->unended &&
        *roof_records_cell(records, layout->width - 1))
        roof_records_say(records, records->line, "no line ending: the last cell may be truncated");
}

/* Reads the rows under one header. True if another header follows, as in files joined by cat. */
static bool read_section(struct roof_reader *reader, struct layout *layout)
{
    struct roof_records *records = &reader->records;
    struct roof_row row = roof_row_empty();
    struct roof_running_total sums = {0};
    bool more = false;
    while (!records->failed && roof_records_next(records) &&
           !(more = is_next_header(records, layout))) {
        if (roof_records_check_width(records, layout->width, layout->width) &&
            !is_total(reader, layout, &sums) && !records->failed)
            read_row(reader, layout, &row);
    }
    if (records->failed || !check_columns(records, layout))
        return false;
    roof_total_row_finish(&sums, records);
    return more;
}

bool roof_own_read(struct roof_reader *reader)
{
    struct layout layout = {.cell_of = roof_array(roof_column_count, sizeof *layout.cell_of)};
    do
        read_layout(reader, &layout);
    while (read_section(reader, &layout));
    free(layout.repeats);
    free(layout.cell_of);
    return !reader->records.failed;
}
