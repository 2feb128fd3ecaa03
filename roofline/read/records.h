/* A CSV file as records of cells, with the line that each begins on. */
#ifndef ROOF_READ_RECORDS_H
#define ROOF_READ_RECORDS_H

#include <csv.h>
#include <stdbool.h>
#include <stdio.h>

#define ROOF_MAX_RECORD_MIB 4

struct roof_records {
    const char *path;
    FILE *file;
    bool failed;  /* and the cause has been said */
    long line;    /* where the current record begins */
    bool unended; /* the file ends in it, with no line ending */
    char separator;
    size_t count;    /* of cells */
    const char *raw; /* the line as the file has it, with no NUL at its end */
    size_t raw_length;

    struct csv_parser parser;
    long lines_read;
    bool record_ended;
    char *input; /* the current line, parsed up to `input_at` */
    size_t input_at, input_length;
    char *text; /* the cells, each ended by a NUL */
    size_t text_length, text_capacity;
    size_t *starts, starts_capacity;
};

/* "-" is standard input. Close it whether or not this succeeds. */
bool roof_records_open(struct roof_records *records, const char *path);
void roof_records_close(struct roof_records *records);
bool roof_records_rewind(struct roof_records *records);

/* Moves to the next line, which need not be CSV, and sets `raw`. */
bool roof_records_next_line(struct roof_records *records);

typedef bool roof_records_test(const struct roof_records *records);

/*
 * Whether that line, split at a comma, semicolon, tab or bar, satisfies `is_header`. If so it
 * becomes the current record, and its separator the file's.
 */
bool roof_records_line_is(struct roof_records *records, roof_records_test *is_header);

/* Skips lines up to the first that does. */
bool roof_records_find_header(struct roof_records *records, roof_records_test *is_header);

/* Moves to the next record that is not empty. False at the end, or with `failed` set. */
bool roof_records_next(struct roof_records *records);

/*
 * The same for a table among other text. What starts with a quoted number must be a record; any
 * other line is split as well as it can be.
 */
bool roof_records_next_among_text(struct roof_records *records);

/* "" past the record's end. */
static inline const char *roof_records_cell(const struct roof_records *records, size_t index)
{
    return index < records->count ? records->text + records->starts[index] : "";
}

/* The index of the cell that holds `name` in any letter case and padding, or SIZE_MAX. */
size_t roof_records_find(const struct roof_records *records, const char *name);

/* Fails unless the record has `least` cells, and only empty ones after the header's `width`. */
bool roof_records_check_width(struct roof_records *records, size_t least, size_t width);

/* Says the file, the line unless it is 0, and the text on standard error. */
void roof_records_say(const struct roof_records *records, long line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Says what is wrong with the current record, and is false. */
#define roof_records_fail(records, ...)                                                            \
    (roof_records_say(records, (records)->line, __VA_ARGS__), (records)->failed = true, false)

#endif
