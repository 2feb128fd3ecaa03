/* What a report or a diff says, apart from its format. Each printer takes any document. */
#ifndef ROOF_REPORT_DOCUMENT_H
#define ROOF_REPORT_DOCUMENT_H

#include <stdbool.h>
#include <stddef.h>

#include "roofline/model/numbers.h"
#include "roofline/read/pool.h"

#define ROOF_MAX_FIELDS 192
#define ROOF_MAX_SHEETS 5
#define ROOF_MAX_NOTES 24
#define ROOF_MAX_ITEM_SIZE 4096

#define ROOF_COUNT(array) (sizeof(array) / sizeof *(array))

/* How people see a value. CSV and JSON have every number plain. */
enum roof_style {
    ROOF_STYLE_NAME,    /* text, shortened to fit; the first field shown */
    ROOF_STYLE_WORD,    /* text */
    ROOF_STYLE_REMARK,  /* text, on a line of its own in the terminal */
    ROOF_STYLE_COMMAND, /* text for a shell, under the line or table */
    ROOF_STYLE_WHOLE,
    ROOF_STYLE_REAL,
    ROOF_STYLE_SI,
    ROOF_STYLE_METRIC, /* its title is long, so the terminal has it under the line */
    ROOF_STYLE_GIGA,   /* the value is in units of 10^9 */
    ROOF_STYLE_DURATION,
    ROOF_STYLE_DURATION_CHANGE,
    ROOF_STYLE_PERCENT,
    ROOF_STYLE_PERCENT_CHANGE,
};

struct roof_field {
    const char *key;   /* in CSV and JSON; NULL for a field that only people see */
    const char *title; /* in the terminal and Markdown; NULL for one that only programs see */
    size_t offset;     /* of a double or a const char * in the item */
    enum roof_style style;
    int spare; /* a narrow terminal drops the highest first, and never 0 */
};

/* Items are made on demand, so that a long sheet takes no memory. One is in use at a time. */
union roof_item {
    max_align_t alignment;
    char bytes[ROOF_MAX_ITEM_SIZE];
};

struct roof_sheet {
    const char *key;
    const char
        *name_title; /* over the ROOF_STYLE_NAME field; NULL if only programs see the sheet */
    const struct roof_field *fields;
    size_t field_count;
    size_t count;
    void (*fill)(void *context, size_t index, void *item);
    bool single; /* one item, which JSON gives as an object */
    size_t top;  /* if not 0, in the place of the document's */
};

struct roof_document {
    const char *heading;
    struct roof_sheet sheets[ROOF_MAX_SHEETS]; /* CSV has the first alone */
    size_t sheet_count;
    size_t top; /* the most items of a sheet to show; 0 for all */
    const char *notes[ROOF_MAX_NOTES];
    size_t note_count, opening_count; /* people see that many notes before the sheets */
    void *context;                    /* for `fill` */
    struct roof_pool texts;
};

/* Text made printable, which lives as long as the document's `texts`. */
const char *roof_document_text(struct roof_document *document, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define roof_document_note(document, ...)                                                          \
    ((document)->notes[(document)->note_count++] = roof_document_text(document, __VA_ARGS__))

size_t roof_sheet_shown(const struct roof_document *document, const struct roof_sheet *sheet);

/* Short forms of the names that are shown; see roof_names_shorten(). */
char **roof_sheet_names(const struct roof_document *document, const struct roof_sheet *sheet,
                        size_t width);

static inline bool roof_field_is_text(const struct roof_field *field)
{
    return field->style <= ROOF_STYLE_COMMAND;
}

static inline const char *roof_field_text(const struct roof_field *field,
                                          const union roof_item *item)
{
    return *(const char *const *)(item->bytes + field->offset);
}

static inline double roof_field_number(const struct roof_field *field, const union roof_item *item)
{
    return *(const double *)(item->bytes + field->offset);
}

/* For people; an unknown value gives "-". */
struct roof_short_text roof_styled(enum roof_style style, double value);

/* For programs; an unknown value gives "". Returns the length. */
size_t roof_plain(enum roof_style style, double value, struct roof_short_text *result);

#endif
