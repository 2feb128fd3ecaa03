#include "roofline/read/reader.h"

#include "roofline/model/cause.h"
#include "roofline/support/memory.h"

/* A file may give any two of the three, or a time alone, which is then one launch's. */
static void complete_times(struct roof_row *row)
{
    if (!roof_known(row->launches))
        row->launches = fmax(1, row->time_ns > 0 ? round(row->total_time_ns / row->time_ns) : 1);
    if (!roof_known(row->total_time_ns))
        row->total_time_ns = row->time_ns * row->launches;
    if (!roof_known(row->time_ns) && row->launches > 0)
        row->time_ns = row->total_time_ns / row->launches;
}

/* Where some flops_* columns were deleted, the rest must not pass for the whole. */
static void drop_incomplete_split(struct roof_row *row)
{
    double sum = fmax(roof_row_known_flops(row), 0);
    if (roof_row_complete(row) || !(row->flops > 1.02 * sum + ROOF_WORK_KINDS))
        return;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
        row->work[kind] = NAN;
}

void roof_reader_add(struct roof_reader *reader, const struct roof_row *given)
{
    struct roof_table *table = reader->table;
    table->rows =
        roof_array_grow(table->rows, table->count, &table->storage->capacity, sizeof *table->rows);
    struct roof_row *row = &table->rows[table->count++];
    *row = *given;
    row->schema = ROOF_SCHEMA;
    complete_times(row);
    drop_incomplete_split(row);
    roof_row_derive(row);
    if (!*row->cause)
        row->cause = roof_cause_name(roof_finding_of(row));
}
