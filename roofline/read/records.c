#include "roofline/read/records.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "roofline/support/memory.h"
#include "roofline/support/say.h"

#define MAX_RECORD (ROOF_MAX_RECORD_MIB << 20)
#define STRICT_OPTIONS (CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void roof_records_say(const struct roof_records *records, long line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = roof_format_list(format, arguments);
    va_end(arguments);
    if (line)
        roof_say("%s:%ld: %s", records->path, line, cause);
    else
        roof_say("%s: %s", records->path, cause);
    free(cause);
}

bool roof_records_open(struct roof_records *records, const char *path)
{
    *records = (struct roof_records){.path = path, .input = roof_array(MAX_RECORD, 1)};
    csv_init(&records->parser, STRICT_OPTIONS);
    csv_set_blk_size(&records->parser, 1 << 16);
    records->file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");
    return records->file || roof_records_fail(records, "%s", strerror(errno));
}

void roof_records_close(struct roof_records *records)
{
    if (records->file && records->file != stdin)
        fclose(records->file);
    csv_free(&records->parser);
    free(records->input);
    free(records->text);
    free(records->starts);
}

bool roof_records_rewind(struct roof_records *records)
{
    records->lines_read = 0;
    records->input_at = records->input_length = 0;
    return fseek(records->file, 0, SEEK_SET) == 0;
}

static bool inside_record(const struct roof_records *records)
{
    return records->parser.pstate != 0;
}

static bool read_line(struct roof_records *records)
{
    char *line = records->input;
    if (!fgets(line, MAX_RECORD, records->file))
        return ferror(records->file) && roof_records_fail(records, "%s", strerror(errno));
    records->lines_read++;
    size_t length = records->input_length = strlen(line);
    records->input_at = !inside_record(records) && strncmp(line, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    if (length > 0 && (line[length - 1] == '\n' || feof(records->file)))
        return true;
    records->line = records->lines_read;
    if (length == MAX_RECORD - 1)
        return roof_records_fail(records, "the line is longer than %d MiB", ROOF_MAX_RECORD_MIB);
    return roof_records_fail(records, "NUL bytes: this is UTF-16 or binary, not CSV in UTF-8 "
                                      "(for a .ncu-rep, use `ncu --import FILE --csv --page raw`)");
}

static void add_cell(void *cell, size_t length, void *context)
{
    struct roof_records *records = context;
    records->starts = roof_array_grow(records->starts, records->count, &records->starts_capacity,
                                      sizeof *records->starts);
    records->starts[records->count++] = records->text_length;
    records->text =
        roof_array_grow(records->text, records->text_length + length, &records->text_capacity, 1);
    memcpy(records->text + records->text_length, cell, length + 1);
    records->text_length += length + 1;
}

static void end_record(int terminator, void *context)
{
    (void)terminator;
    ((struct roof_records *)context)->record_ended = true;
}

/* Up to and with the next line ending, which may be a lone CR: that ends at most one record. */
static size_t piece_length(const struct roof_records *records)
{
    const char *piece = records->input + records->input_at;
    const char *end = strchrnul(piece, '\r');
    if (*end)
        end += end[1] == '\n' ? 2 : 1;
    return (size_t)(end - piece);
}

static bool finish_parsing(struct roof_records *records)
{
    return csv_fini(&records->parser, add_cell, end_record, records) == 0;
}

static bool have_input(struct roof_records *records)
{
    return records->input_at < records->input_length || read_line(records);
}

static void begin_record(struct roof_records *records)
{
    records->count = records->text_length = 0;
    records->record_ended = records->unended = false;
    records->line = records->lines_read;
}

bool roof_records_next_line(struct roof_records *records)
{
    if (!have_input(records))
        return false;
    begin_record(records);
    records->raw = records->input + records->input_at;
    records->raw_length = piece_length(records);
    records->input_at += records->raw_length;
    return true;
}

/* Makes the line the current record, whatever its quotes. */
static void split_line(struct roof_records *records, char separator)
{
    records->separator = separator;
    csv_set_delim(&records->parser, (unsigned char)separator);
    csv_set_opts(&records->parser, CSV_APPEND_NULL);
    begin_record(records);
    csv_parse(&records->parser, records->raw, records->raw_length, add_cell, end_record, records);
    finish_parsing(records);
    csv_set_opts(&records->parser, STRICT_OPTIONS);
}

bool roof_records_line_is(struct roof_records *records, roof_records_test *is_header)
{
    for (const char *separator = ",;\t|"; *separator; separator++) {
        if (!memchr(records->raw, *separator, records->raw_length))
            continue;
        split_line(records, *separator);
        if (is_header(records))
            return true;
    }
    return false;
}

bool roof_records_find_header(struct roof_records *records, roof_records_test *is_header)
{
    while (roof_records_next_line(records)) {
        if (roof_records_line_is(records, is_header))
            return true;
    }
    return false;
}

static bool read_record(struct roof_records *records)
{
    if (!have_input(records))
        return false;
    begin_record(records);
    size_t size = 0;
    do {
        size_t length = piece_length(records);
        if (csv_parse(&records->parser, records->input + records->input_at, length, add_cell,
                      end_record, records) != length)
            return roof_records_fail(records, "cell %zu has a stray quote", records->count + 1);
        records->input_at += length;
        size += length;
        if (size > MAX_RECORD)
            return roof_records_fail(records, "the row is longer than %d MiB; is a quote open?",
                                     ROOF_MAX_RECORD_MIB);
        /* An empty line starts no record. */
        records->record_ended |= records->count == 0 && !inside_record(records);
    } while (!records->record_ended && have_input(records));
    records->unended = !records->record_ended;
    if (records->unended && !records->failed && !finish_parsing(records))
        return roof_records_fail(records, "the file ends inside quotes: it is truncated");
    return !records->failed;
}

static bool is_empty(const struct roof_records *records)
{
    return records->text_length == records->count;
}

bool roof_records_next(struct roof_records *records)
{
    while (read_record(records)) {
        if (!is_empty(records))
            return true;
    }
    return false;
}

bool roof_records_next_among_text(struct roof_records *records)
{
    while (have_input(records)) {
        const char *start = records->input + records->input_at;
        if (start[0] == '"' && isdigit((unsigned char)start[1]))
            return read_record(records);
        roof_records_next_line(records);
        split_line(records, records->separator);
        if (!is_empty(records))
            return true;
    }
    return false;
}

size_t roof_records_find(const struct roof_records *records, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < records->count; i++) {
        const char *cell = roof_records_cell(records, i);
        cell += strspn(cell, " ");
        if (strncasecmp(cell, name, length) == 0 && !cell[length + strspn(cell + length, " ")])
            return i;
    }
    return SIZE_MAX;
}

bool roof_records_check_width(struct roof_records *records, size_t least, size_t width)
{
    if (records->count < least)
        return roof_records_fail(
            records, "the row has %zu of the header's %zu cells: %s", records->count, width,
            records->unended ? "the file is truncated" : "it is truncated, or no row of the table");
    for (size_t i = width; i < records->count; i++) {
        if (*roof_records_cell(records, i))
            return roof_records_fail(records,
                                     "the row has %zu cells and the header %zu: a cell that "
                                     "holds the separator needs quotes",
                                     records->count, width);
    }
    return true;
}
