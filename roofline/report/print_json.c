/*
 * Written an item at a time, because a tree of 100,000 of them would take a gigabyte, and put
 * together in memory, because a call of stdio for each piece would take longer than all else.
 */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/model/text.h"
#include "roofline/report/printer.h"
#include "roofline/support/memory.h"

#define PIECE_SIZE (1 << 16)

struct writer {
    FILE *out;
    size_t length;
    char pending[PIECE_SIZE];
};

/* A field's key, with what comes before it, and its last number, which most items repeat. */
struct member {
    const struct roof_field *field;
    char *key;
    size_t key_length, number_length;
    double value;
    struct roof_short_text number;
};

static void flush(struct writer *writer)
{
    fwrite(writer->pending, 1, writer->length, writer->out);
    writer->length = 0;
}

static inline void put(struct writer *writer, const char *text, size_t length)
{
    if (writer->length + length > PIECE_SIZE) {
        flush(writer);
        fwrite(text, 1, length, writer->out);
        return;
    }
    memcpy(writer->pending + writer->length, text, length);
    writer->length += length;
}

static inline void put_text(struct writer *writer, const char *text)
{
    put(writer, text, strlen(text));
}

static bool needs_escapes(const char *text, size_t length)
{
    bool any = false;
    for (size_t i = 0; i < length; i++)
        any |= (text[i] < ' ') | (text[i] > '~') | (text[i] == '"') | (text[i] == '\\');
    return any;
}

static void put_string(struct writer *writer, const char *text)
{
    size_t length = strlen(text);
    if (!needs_escapes(text, length)) {
        put_text(writer, "\"");
        put(writer, text, length);
        put_text(writer, "\"");
        return;
    }
    char *valid = roof_allocated(roof_text_printable(text, "\n\t"));
    json_t *string = roof_allocated(json_string(valid));
    char *escaped = roof_allocated(json_dumps(string, JSON_ENCODE_ANY));
    put_text(writer, escaped);
    free(escaped);
    json_decref(string);
    free(valid);
}

static void put_member(struct writer *writer, struct member *member, const union roof_item *item)
{
    const struct roof_field *field = member->field;
    put(writer, member->key, member->key_length);
    if (roof_field_is_text(field)) {
        if (*roof_field_text(field, item))
            put_string(writer, roof_field_text(field, item));
        else
            put_text(writer, "null");
        return;
    }
    double value = roof_field_number(field, item);
    if (!isfinite(value)) {
        put_text(writer, "null");
        return;
    }
    if (value != member->value)
        member->number_length = roof_plain(field->style, value, &member->number);
    member->value = value;
    put(writer, member->number.text, member->number_length);
}

static void put_sheet(struct writer *writer, const struct roof_document *document,
                      const struct roof_sheet *sheet)
{
    struct member members[ROOF_MAX_FIELDS];
    size_t count = 0;
    for (const struct roof_field *field = sheet->fields; field < sheet->fields + sheet->field_count;
         field++) {
        if (!field->key)
            continue;
        char *key = roof_format("%s\"%s\": ", count ? ", " : "{", field->key);
        members[count++] =
            (struct member){.field = field, .key = key, .key_length = strlen(key), .value = NAN};
    }
    put_text(writer, sheet->single ? "" : "[");
    for (size_t i = 0; i < roof_sheet_shown(document, sheet); i++) {
        union roof_item item;
        sheet->fill(document->context, i, &item);
        put_text(writer, sheet->single ? "" : i ? ",\n    " : "\n    ");
        for (size_t m = 0; m < count; m++)
            put_member(writer, &members[m], &item);
        put_text(writer, "}");
    }
    put_text(writer, sheet->single ? "" : "\n  ]");
    while (count > 0)
        free(members[--count].key);
}

void roof_print_json(FILE *out, const struct roof_document *document)
{
    struct writer writer = {.out = out};
    put_text(&writer, "{\n  \"heading\": ");
    put_string(&writer, document->heading);
    for (size_t i = 0; i < document->sheet_count; i++) {
        put_text(&writer, ",\n  ");
        put_string(&writer, document->sheets[i].key);
        put_text(&writer, ": ");
        put_sheet(&writer, document, &document->sheets[i]);
    }
    put_text(&writer, ",\n  \"notes\": [");
    for (size_t i = 0; i < document->note_count; i++) {
        put_text(&writer, i ? ",\n    " : "\n    ");
        put_string(&writer, document->notes[i]);
    }
    put_text(&writer, "\n  ]\n}\n");
    flush(&writer);
}
