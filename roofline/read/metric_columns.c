#include "roofline/read/metric_columns.h"

#include <ctype.h>
#include <string.h>

#include "roofline/support/memory.h"

/* Every metric is named unit__counter, which tells it from a column of the user's own. */
static const char *metric_in(struct roof_reader *reader, const char *title)
{
    title += strspn(title, " ");
    size_t length = 0;
    while (isalnum((unsigned char)title[length]) || title[length] == '_' || title[length] == '.')
        length++;
    if (!isalpha((unsigned char)*title) || !strstr(title, "__") ||
        title[length + strspn(title + length, " ")])
        return NULL;
    return roof_pool_take(&reader->table->storage->texts, roof_format("%.*s", (int)length, title));
}

/* The pool keeps one copy of each name, so addresses tell names apart. */
static bool join_table(struct roof_table *table, const char *name)
{
    for (size_t i = 0; i < table->metric_count; i++) {
        if (table->metrics[i] == name)
            return true;
    }
    if (table->metric_count == ROOF_MAX_EXTRA_METRICS)
        return false;
    table->metrics[table->metric_count++] = name;
    return true;
}

static bool has_column(const struct roof_metric_layout *layout, const char *name)
{
    for (size_t i = 0; i < layout->count; i++) {
        if (layout->columns[i].name == name)
            return true;
    }
    return false;
}

struct roof_metric_layout roof_metric_layout_of(struct roof_reader *reader)
{
    const struct roof_records *records = &reader->records;
    struct roof_metric_layout layout = {0};
    size_t left_out = 0;
    for (size_t cell = 0; cell < records->count; cell++) {
        const char *name = metric_in(reader, roof_records_cell(records, cell));
        if (!name || has_column(&layout, name))
            continue;
        if (!join_table(reader->table, name)) {
            left_out++;
            continue;
        }
        layout.columns[layout.count].name = name;
        layout.columns[layout.count++].cell = cell;
    }
    if (left_out)
        roof_records_say(records, records->line, "roof keeps %d metrics, and leaves out %zu more",
                         ROOF_MAX_EXTRA_METRICS, left_out);
    return layout;
}

const struct roof_metric_cell *roof_metric_cells_read(struct roof_reader *reader,
                                                      struct roof_metric_layout *layout)
{
    struct roof_records *records = &reader->records;
    struct roof_metric_cell cells[ROOF_MAX_EXTRA_METRICS + 1];
    size_t count = 0;
    for (size_t i = 0; i < layout->count && !records->failed; i++) {
        const char *name = layout->columns[i].name;
        double value;
        bool is_number =
            roof_notation_try(&reader->notation, records, layout->columns[i].cell, name, &value);
        if (roof_known(value))
            cells[count++] = (struct roof_metric_cell){name, value};
        if (!is_number && !records->failed && !layout->columns[i].warned) {
            roof_records_say(records, records->line, "%.80s is not a number, and counts as empty",
                             name);
            layout->columns[i].warned = true;
        }
    }
    cells[count] = (struct roof_metric_cell){0};
    return count
               ? roof_pool_copy(&reader->table->storage->texts, cells, (count + 1) * sizeof *cells)
               : NULL;
}
