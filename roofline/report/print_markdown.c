#include <stdlib.h>
#include <string.h>

#include "roofline/model/names.h"
#include "roofline/model/text.h"
#include "roofline/report/printer.h"
#include "roofline/support/memory.h"

#define NAME_WIDTH 70

static void print_escaped(FILE *out, const char *text)
{
    char *printable = roof_allocated(roof_text_printable(text, ""));
    for (const char *at = printable; *at; at++) {
        /* Not every dialect honours a backslash before these three. */
        if (strchr("<>&", *at))
            fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", out);
        else if (strchr("\\`*_[]|~#!$@", *at) || (*at == ':' && at[1] == '/'))
            fprintf(out, "\\%c", *at);
        else
            fputc(*at, out);
    }
    free(printable);
}

static void print_header(FILE *out, const struct roof_sheet *sheet)
{
    for (size_t i = 0; i < sheet->field_count; i++) {
        const struct roof_field *field = &sheet->fields[i];
        if (!field->title)
            continue;
        fputs("| ", out);
        print_escaped(out, field->style == ROOF_STYLE_NAME ? sheet->name_title : field->title);
        fputc(' ', out);
    }
    fputs("|\n", out);
    for (size_t i = 0; i < sheet->field_count; i++) {
        if (sheet->fields[i].title)
            fputs(roof_field_is_text(&sheet->fields[i]) ? "| --- " : "| ---: ", out);
    }
    fputs("|\n", out);
}

static void print_item(FILE *out, const struct roof_sheet *sheet, const union roof_item *item,
                       const char *name)
{
    for (size_t i = 0; i < sheet->field_count; i++) {
        const struct roof_field *field = &sheet->fields[i];
        if (!field->title)
            continue;
        fputs("| ", out);
        if (roof_field_is_text(field))
            print_escaped(out,
                          field->style == ROOF_STYLE_NAME ? name : roof_field_text(field, item));
        else
            fputs(roof_styled(field->style, roof_field_number(field, item)).text, out);
        fputc(' ', out);
    }
    fputs("|\n", out);
}

/* A command holds no backtick and no end of a line, so a code span keeps it as text. */
static void print_commands(FILE *out, const struct roof_document *document,
                           const struct roof_sheet *sheet, char *const *names)
{
    for (const struct roof_field *field = sheet->fields; field < sheet->fields + sheet->field_count;
         field++) {
        if (field->style != ROOF_STYLE_COMMAND)
            continue;
        for (size_t i = 0; i < roof_sheet_shown(document, sheet); i++) {
            union roof_item item;
            sheet->fill(document->context, i, &item);
            if (!*roof_field_text(field, &item))
                continue;
            fputs("\nTo look into ", out);
            print_escaped(out, names[i]);
            fprintf(out, ": `%s`\n", roof_field_text(field, &item));
        }
    }
}

static void print_sheet(FILE *out, const struct roof_document *document,
                        const struct roof_sheet *sheet)
{
    size_t shown = roof_sheet_shown(document, sheet);
    char **names = roof_sheet_names(document, sheet, NAME_WIDTH);
    fputc('\n', out);
    print_header(out, sheet);
    for (size_t i = 0; i < shown; i++) {
        union roof_item item;
        sheet->fill(document->context, i, &item);
        print_item(out, sheet, &item, names[i]);
    }
    if (shown < sheet->count)
        fprintf(out, "\nAnd %zu more.\n", sheet->count - shown);
    print_commands(out, document, sheet, names);
    roof_names_free(names, shown);
}

void roof_print_markdown(FILE *out, const struct roof_document *document)
{
    fputs("### ", out);
    print_escaped(out, document->heading);
    fputc('\n', out);
    for (size_t i = 0; i < document->opening_count; i++) {
        fputc('\n', out);
        print_escaped(out, document->notes[i]);
        fputc('\n', out);
    }
    for (size_t i = 0; i < document->sheet_count; i++) {
        if (document->sheets[i].name_title && document->sheets[i].count > 0)
            print_sheet(out, document, &document->sheets[i]);
    }
    for (size_t i = document->opening_count; i < document->note_count; i++) {
        fputs(i > document->opening_count ? "- " : "\n- ", out);
        print_escaped(out, document->notes[i]);
        fputc('\n', out);
    }
}
