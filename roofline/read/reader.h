/* What the readers of the two formats share. */
#ifndef ROOF_READ_READER_H
#define ROOF_READ_READER_H

#include "roofline/read/notation.h"
#include "roofline/read/pool.h"
#include "roofline/read/records.h"
#include "roofline/read/runs.h"
#include "roofline/read/table.h"

struct roof_table_storage {
    size_t capacity, stated_capacity;
    struct roof_pool texts;
    struct roof_runs runs;
};

struct roof_reader {
    struct roof_records records;
    struct roof_notation notation;
    struct roof_table *table;
    bool from_ncu;
};

/* A copy that lives as long as the table. */
static inline const char *roof_reader_keep(struct roof_reader *reader, const char *text)
{
    return roof_pool_add(&reader->table->storage->texts, text);
}

/* Appends a copy of the row, with all derived that can be. */
void roof_reader_add(struct roof_reader *reader, const struct roof_row *given);

#endif
