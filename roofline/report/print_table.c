#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/chart/measure.h"
#include "roofline/model/names.h"
#include "roofline/report/printer.h"
#include "roofline/report/text_screen.h"
#include "roofline/support/memory.h"

#define GAP 2
#define MAX_WORD 16
/* Columns are dropped until names have this much room, or all that they need. */
#define GOOD_NAME_WIDTH 32
#define MAX_NAME_WIDTH 90

struct layout {
    const struct roof_document *document;
    const struct roof_sheet *sheet;
    size_t shown;
    char **names;
    size_t name_width;
    size_t widths[ROOF_MAX_FIELDS]; /* 0 for a field that is no column after the name */
};

static size_t columns_of(const char *text)
{
    return (size_t)roof_measure(text, ROOF_FONT_TERMINAL);
}

static struct roof_short_text cell_text(const struct roof_field *field, const union roof_item *item)
{
    if (!roof_field_is_text(field))
        return roof_styled(field->style, roof_field_number(field, item));
    struct roof_short_text cell = {"-"};
    const char *text = roof_field_text(field, item);
    for (size_t i = 0; i < MAX_WORD && text[i]; i++)
        cell.text[i] = (char)(text[i] >= ' ' && text[i] <= '~' ? text[i] : '?');
    return cell;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* A spare column in which nothing is known is left out. */
static void measure_columns(struct layout *layout)
{
    const struct roof_sheet *sheet = layout->sheet;
    for (size_t i = 0; i < layout->shown; i++) {
        union roof_item item;
        sheet->fill(layout->document->context, i, &item);
        for (size_t f = 0; f < sheet->field_count; f++) {
            const struct roof_field *field = &sheet->fields[f];
            if (!field->title || field->style == ROOF_STYLE_NAME ||
                field->style == ROOF_STYLE_REMARK || field->style == ROOF_STYLE_METRIC)
                continue;
            struct roof_short_text cell = cell_text(field, &item);
            if (!field->spare || strcmp(cell.text, "-") != 0)
                layout->widths[f] =
                    larger(layout->widths[f], larger(strlen(cell.text), strlen(field->title)));
        }
    }
}

static void shorten_names(struct layout *layout, size_t width)
{
    roof_names_free(layout->names, layout->shown);
    layout->names = roof_sheet_names(layout->document, layout->sheet, width);
    layout->name_width = strlen(layout->sheet->name_title);
    for (size_t i = 0; i < layout->shown; i++)
        layout->name_width = larger(layout->name_width, columns_of(layout->names[i]));
}

static void fit(struct layout *layout, size_t screen_width)
{
    const struct roof_field *fields = layout->sheet->fields;
    shorten_names(layout, MAX_NAME_WIDTH);
    size_t wanted = layout->name_width < GOOD_NAME_WIDTH ? layout->name_width : GOOD_NAME_WIDTH;
    for (;;) {
        size_t used = 0, *sparest = NULL;
        int most = 0;
        for (size_t f = 0; f < layout->sheet->field_count; f++) {
            used += layout->widths[f] ? GAP + layout->widths[f] : 0;
            if (layout->widths[f] && fields[f].spare > most) {
                most = fields[f].spare;
                sparest = &layout->widths[f];
            }
        }
        if (used + wanted <= screen_width || !sparest) {
            if (used + layout->name_width > screen_width)
                shorten_names(layout, larger(screen_width, used + 8) - used);
            return;
        }
        *sparest = 0;
    }
}

/* The titles if `item` is NULL. */
static void print_cells(FILE *out, const struct layout *layout, const char *name,
                        const union roof_item *item)
{
    fputs(name, out);
    size_t pending = layout->name_width - columns_of(name);
    for (size_t f = 0; f < layout->sheet->field_count; f++) {
        const struct roof_field *field = &layout->sheet->fields[f];
        if (!layout->widths[f])
            continue;
        struct roof_short_text cell = item ? cell_text(field, item) : (struct roof_short_text){""};
        const char *text = item ? cell.text : field->title;
        size_t padding = layout->widths[f] - strlen(text);
        bool left = roof_field_is_text(field);
        fprintf(out, "%*s%s", (int)(pending + GAP + (left ? 0 : padding)), "", text);
        pending = left ? padding : 0;
    }
}

static void print_metrics(const struct roof_text_screen *screen, const struct roof_sheet *sheet,
                          const union roof_item *item)
{
    char *text = NULL;
    for (size_t f = 0; f < sheet->field_count; f++) {
        const struct roof_field *field = &sheet->fields[f];
        if (field->style != ROOF_STYLE_METRIC || !isfinite(roof_field_number(field, item)))
            continue;
        char *longer = roof_format("%s%s%s %s", text ? text : "", text ? "; " : "", field->title,
                                   cell_text(field, item).text);
        free(text);
        text = longer;
    }
    roof_text_screen_wrap(screen, "", GAP, text ? text : "");
    free(text);
}

static void print_remarks(const struct roof_text_screen *screen, const struct roof_sheet *sheet,
                          const union roof_item *item)
{
    for (size_t f = 0; f < sheet->field_count; f++) {
        const struct roof_field *field = &sheet->fields[f];
        if (field->style == ROOF_STYLE_REMARK)
            roof_text_screen_wrap(screen, screen->dim, GAP, roof_field_text(field, item));
        else if (field->style == ROOF_STYLE_COMMAND)
            roof_text_screen_command(screen, GAP, roof_field_text(field, item));
    }
}

static void print_sheet(const struct roof_text_screen *screen, const struct roof_document *document,
                        const struct roof_sheet *sheet)
{
    struct layout layout = {
        .document = document, .sheet = sheet, .shown = roof_sheet_shown(document, sheet)};
    measure_columns(&layout);
    fit(&layout, screen->width);
    fprintf(screen->out, "\n%s", screen->bold);
    print_cells(screen->out, &layout, sheet->name_title, NULL);
    fprintf(screen->out, "%s\n", screen->reset);
    for (size_t i = 0; i < layout.shown; i++) {
        union roof_item item;
        sheet->fill(document->context, i, &item);
        print_cells(screen->out, &layout, layout.names[i], &item);
        fputc('\n', screen->out);
        print_metrics(screen, sheet, &item);
        print_remarks(screen, sheet, &item);
    }
    if (layout.shown < sheet->count)
        fprintf(screen->out, "... and %zu more\n", sheet->count - layout.shown);
    roof_names_free(layout.names, layout.shown);
}

void roof_print_table(FILE *out, const struct roof_document *document)
{
    struct roof_text_screen screen = roof_text_screen_of(out);
    roof_text_screen_wrap(&screen, screen.bold, 0, document->heading);
    for (size_t i = 0; i < document->opening_count; i++)
        roof_text_screen_wrap(&screen, "", 0, document->notes[i]);
    for (size_t i = 0; i < document->sheet_count; i++) {
        if (document->sheets[i].name_title && document->sheets[i].count > 0)
            print_sheet(&screen, document, &document->sheets[i]);
    }
    if (document->note_count > document->opening_count)
        fputc('\n', out);
    for (size_t i = document->opening_count; i < document->note_count; i++)
        roof_text_screen_wrap(&screen, "", 0, document->notes[i]);
}
