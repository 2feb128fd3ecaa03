#include "roofline/read/ncu_line.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/support/memory.h"

void roof_ncu_line_read_header(struct roof_ncu_lines *lines)
{
    const struct roof_records *records = &lines->reader->records;
    struct roof_ncu_layout at = {
        .width = records->count,
        .id = roof_records_find(records, "ID"),
        .kernel = roof_records_find(records, "Kernel Name"),
        .pid = roof_records_find(records, "Process ID"),
        .host = roof_records_find(records, "Host Name"),
        .grid = roof_records_find(records, "Grid Size"),
        .block = roof_records_find(records, "Block Size"),
        .device = roof_records_find(records, ROOF_NCU_DEVICE_NAME),
        .capability = roof_records_find(records, "CC"),
        .ranges = SIZE_MAX,
        .section = roof_records_find(records, "Section Name"),
        .item = roof_records_find(records, "Body Item Label"),
        .name = roof_records_find(records, "Metric Name"),
        .unit = roof_records_find(records, "Metric Unit"),
        .value = roof_records_find(records, "Metric Value"),
    };
    for (size_t i = 0; i < records->count; i++) {
        const char *title = strcasestr(roof_records_cell(records, i), "Push/Pop_Range");
        if (title)
            at.ranges = i;
        for (; title && (title = strchr(title + 1, ':'));)
            at.range_fields++;
    }
    /* A launcher's label, or output without a line ending, may stand before the first quote. */
    if (strstr(roof_records_cell(records, 0), "\"ID\""))
        at.id = 0;
    lines->at = at;
}

const char *roof_ncu_line_id(const struct roof_ncu_lines *lines)
{
    const char *id = roof_ncu_cell(lines, lines->at.id), *quote = strchr(id, '"');
    return quote ? quote + 1 : id;
}

static bool starts_with_digit(const char *text)
{
    return isdigit((unsigned char)text[strspn(text, " ")]);
}

bool roof_ncu_line_is_row(struct roof_ncu_lines *lines)
{
    struct roof_records *records = &lines->reader->records;
    const struct roof_ncu_layout *at = &lines->at;
    const char *pid = roof_ncu_cell(lines, at->pid), *kernel = roof_ncu_cell(lines, at->kernel);
    /* ncu leaves out the empty cells after a metric's value. */
    size_t least = at->value == SIZE_MAX ? at->width : at->value + 1;
    bool has_id = at->id == SIZE_MAX || starts_with_digit(roof_ncu_line_id(lines));
    bool named = *kernel && !starts_with_digit(kernel);
    bool whole = has_id && named && records->count >= least && (!*pid || starts_with_digit(pid));
    /* Less than a whole row is still the table's if it is of the process that the table is on. */
    bool ours = lines->last_pid && !records->unended ? strcmp(pid, lines->last_pid) == 0 : has_id;
    if (!whole && !(at->pid == SIZE_MAX ? has_id : ours && starts_with_digit(pid)))
        return false;
    if (!roof_records_check_width(records, least, at->width))
        return false;
    if (!whole)
        return roof_records_fail(records, "the row has no %s", has_id ? "kernel name" : "ID");
    lines->last_pid = roof_reader_keep(lines->reader, pid);
    return true;
}

/* "(256, 1, 1)" is 256x1x1. */
static const char *keep_shape(struct roof_ncu_lines *lines, const char *text)
{
    char shape[64];
    size_t length = 0;
    for (; *text && length < sizeof shape - 1; text++) {
        if (!strchr("() ", *text))
            shape[length++] = (char)(*text == ',' ? 'x' : *text);
    }
    shape[length] = '\0';
    return roof_reader_keep(lines->reader, shape);
}

/* From `THREAD "DOMAIN:NAME:FIELD:..." "DOMAIN:NAME:FIELD:..."`; a name may hold colons. */
static const char *keep_ranges(struct roof_ncu_lines *lines, const char *text)
{
    char *path = roof_array(strlen(text), 1), *out = path;
    for (const char *open, *close; (open = strchr(text, '"')) && (close = strchr(open + 1, '"'));
         text = close + 1) {
        const char *name = memchr(open, ':', (size_t)(close - open)), *end = name ? close : NULL;
        for (size_t i = 0; end && i < lines->at.range_fields; i++)
            end = memrchr(name + 1, ':', (size_t)(end - name - 1));
        if (end && out > path)
            *out++ = '/';
        if (end)
            out = mempcpy(out, name + 1, (size_t)(end - name - 1));
    }
    const char *kept = roof_reader_keep(lines->reader, path);
    free(path);
    return kept;
}

void roof_ncu_line_begin_launch(struct roof_ncu_lines *lines, struct roof_ncu_launch *launch)
{
    struct roof_reader *reader = lines->reader;
    const struct roof_ncu_layout *at = &lines->at;
    struct roof_row *row = &launch->row;
    roof_ncu_launch_begin(launch);
    row->kernel = roof_reader_keep(reader, roof_ncu_cell(lines, at->kernel));
    row->host = roof_reader_keep(reader, roof_ncu_cell(lines, at->host));
    row->device = roof_reader_keep(reader, roof_ncu_cell(lines, at->device));
    row->grid = keep_shape(lines, roof_ncu_cell(lines, at->grid));
    row->block = keep_shape(lines, roof_ncu_cell(lines, at->block));
    row->nvtx = keep_ranges(lines, roof_ncu_cell(lines, at->ranges));
    const char *capability = roof_ncu_cell(lines, at->capability);
    char *end;
    launch->major = (int)(strtoul(capability, &end, 10) % 100);
    launch->minor = *end ? (int)(strtoul(end + 1, NULL, 10) % 10) : 0;
    if (*capability && launch->major == 0)
        (void)roof_records_fail(&reader->records, "CC is no compute capability, such as 9.0");
    else
        roof_notation_read(&reader->notation, &reader->records, at->pid, "Process ID", true,
                           &row->pid);
}

bool roof_ncu_line_find_metric(struct roof_ncu_lines *lines, const char *name, const char *unit,
                               struct roof_ncu_column *column)
{
    struct roof_ncu_metric *metric = &column->metric;
    if (!roof_ncu_metric_find(name, roof_ncu_cell(lines, lines->at.item), unit, metric))
        return false;
    double factor = *unit || metric->counter != ROOF_NCU_TIME ? roof_ncu_unit_factor(unit) : NAN;
    column->name = name;
    /* Nanoseconds, bytes and instructions are whole; cycles are a mean over the GPU's units. */
    column->whole = factor == 1 && metric->counter != ROOF_NCU_SM_CYCLES &&
                    (metric->form == ROOF_NCU_TOTAL || metric->form == ROOF_NCU_PEAK_PER_CYCLE);
    metric->factor *= factor;
    return roof_known(factor) ||
           roof_records_fail(&lines->reader->records, "%.100s has the unknown unit \"%.40s\"", name,
                             unit);
}

void roof_ncu_line_take_value(struct roof_ncu_lines *lines, size_t index,
                              const struct roof_ncu_column *column, struct roof_ncu_launch *launch)
{
    struct roof_reader *reader = lines->reader;
    double value;
    if (roof_notation_read(&reader->notation, &reader->records, index, column->name, column->whole,
                           &value))
        roof_ncu_launch_set(launch, &column->metric, value);
}
