#include "roofline/read/table.h"

#include <stdlib.h>
#include <string.h>

#include "roofline/read/ncu_format.h"
#include "roofline/read/other_formats.h"
#include "roofline/read/own_format.h"
#include "roofline/support/memory.h"

static bool refuse_headless(struct roof_records *records, const struct roof_other_format *other,
                            long untimed_header)
{
    records->line = other ? 0 : untimed_header ? untimed_header : 1;
    if (other)
        return roof_records_fail(records, "%s", other->message);
    if (untimed_header)
        return roof_records_fail(records, "the header has no time_ns column");
    if (records->lines_read == 0)
        return roof_records_fail(records, "the file is empty");
    return roof_records_fail(records, "no line is the header of roof's CSV (kernel, time_ns, ...) "
                                      "or of `ncu --csv` (ID, Kernel Name, ...)");
}

static bool read_once(struct roof_reader *reader)
{
    struct roof_records *records = &reader->records;
    const struct roof_other_format *other = NULL;
    long untimed_header = 0;
    bool in_ncu_log = false; /* where any other table is the profiled program's */
    while (roof_records_next_line(records)) {
        reader->from_ncu = roof_records_line_is(records, roof_ncu_is_header);
        if (reader->from_ncu)
            return roof_ncu_read(reader);
        if (!in_ncu_log && roof_records_line_is(records, roof_own_is_header))
            return roof_own_read(reader);
        if (!untimed_header && roof_records_line_is(records, roof_own_names_columns))
            untimed_header = records->line;
        other = roof_other_format_of(records->raw, records->raw_length, other);
        in_ncu_log |= strncmp(records->raw, "==PROF== ", 9) == 0;
    }
    return !records->failed && refuse_headless(records, other, untimed_header);
}

static void keep_first_rows(struct roof_table *table, size_t count)
{
    table->count = count;
    while (table->stated_count > 0 && table->stated[table->stated_count - 1].row >= count)
        table->stated_count--;
}

static bool read_rows(struct roof_reader *reader)
{
    size_t first = reader->table->count;
    if (!read_once(reader))
        return false;
    if (!roof_notation_guessed_wrong(&reader->notation))
        return roof_notation_check(&reader->notation, &reader->records);
    keep_first_rows(reader->table, first);
    reader->records.line = reader->notation.shown_line;
    if (!roof_records_rewind(&reader->records))
        return roof_records_fail(&reader->records,
                                 "this decimal comma changes the numbers before it, and a pipe "
                                 "can't be read again; save it to a file");
    return read_once(reader);
}

bool roof_table_read(struct roof_table *table, const char *path)
{
    if (!table->storage)
        table->storage = roof_array(1, sizeof *table->storage);
    size_t first = table->count;
    struct roof_reader reader = {.table = table};
    bool good = roof_records_open(&reader.records, path) && read_rows(&reader);
    if (good && reader.from_ncu)
        roof_ncu_advise(&reader, first);
    if (good && table->count > first)
        roof_runs_check(&table->storage->runs, reader.records.file, roof_reader_keep(&reader, path),
                        &table->rows[first]);
    roof_records_close(&reader.records);
    if (!good)
        keep_first_rows(table, first);
    return good;
}

static int compare_places(const void *place, const void *stated)
{
    size_t a = *(const size_t *)place, b = ((const struct roof_stated_sums *)stated)->row;
    return (a > b) - (a < b);
}

struct roof_sums roof_table_sums(const struct roof_table *table, const struct roof_row *row)
{
    size_t place = (size_t)(row - table->rows);
    const struct roof_stated_sums *stated = NULL;
    if (table->stated_count > 0)
        stated =
            bsearch(&place, table->stated, table->stated_count, sizeof *stated, compare_places);
    return stated ? stated->sums : roof_sums_of_row(row);
}

void roof_table_free(struct roof_table *table)
{
    if (table->storage) {
        roof_pool_free(&table->storage->texts);
        free(table->storage->runs.files);
    }
    free(table->storage);
    free(table->stated);
    free(table->rows);
    *table = (struct roof_table){0};
}
