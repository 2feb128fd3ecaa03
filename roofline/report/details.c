/* All that the rows of a line hold. What they have in common is said once. */
#include <string.h>

#include "roofline/analysis/lead.h"
#include "roofline/analysis/order.h"
#include "roofline/chart/measure.h"
#include "roofline/model/columns.h"
#include "roofline/model/text.h"
#include "roofline/report/report.h"
#include "roofline/report/text_screen.h"
#include "roofline/support/memory.h"

#define INDENT 2
#define CELL_WIDTH 38
#define GAP 3

/* The table's metrics follow roof's own columns. */
struct view {
    struct roof_text_screen screen;
    const struct roof_table *table;
    const char *heading; /* the line's name, which no cell need repeat */
    size_t column;       /* of the screen, where the next cell goes */
};

static bool is_text(size_t cell)
{
    return cell < roof_column_count && roof_columns[cell].type == ROOF_COLUMN_TEXT;
}

static const char *name_of(const struct view *view, size_t cell)
{
    return cell < roof_column_count ? roof_columns[cell].name
                                    : view->table->metrics[cell - roof_column_count];
}

static double number_of(const struct view *view, size_t cell, const struct roof_row *row)
{
    return cell < roof_column_count ? roof_column_number(&roof_columns[cell], row)
                                    : roof_row_metric(row, name_of(view, cell));
}

static bool is_common(const struct view *view, size_t cell, const struct roof_group *group)
{
    const struct roof_row *first = group->parts[0];
    for (size_t i = 1; i < group->count; i++) {
        const struct roof_row *row = group->parts[i];
        if (cell < roof_column_count
                ? !roof_same_cell(&roof_columns[cell], first, row)
                : roof_order_falling(number_of(view, cell, first), number_of(view, cell, row)) != 0)
            return false;
    }
    return true;
}

/* As in the CSV, but with commas between the thousands of a long number. */
static char *spelled(double value)
{
    struct roof_short_text plain;
    roof_plain(ROOF_STYLE_REAL, value, &plain);
    size_t digits = strspn(plain.text, "0123456789");
    char text[2 * sizeof plain.text], *end = text;
    for (size_t i = 0; plain.text[i]; i++) {
        if (digits > 4 && i > 0 && i < digits && (digits - i) % 3 == 0)
            *end++ = ',';
        *end++ = plain.text[i];
    }
    *end = '\0';
    return roof_format("%s", text);
}

static void end_line(struct view *view)
{
    if (view->column)
        fputc('\n', view->screen.out);
    view->column = 0;
}

/* Cells stand side by side. One that is too wide takes the room of several, or lines of its own. */
static void print_cell(struct view *view, const char *name, const char *value)
{
    const struct roof_text_screen *screen = &view->screen;
    size_t used = strlen(name) + (size_t)roof_measure(value, ROOF_FONT_TERMINAL),
           width = CELL_WIDTH;
    while (width <= used)
        width += GAP + CELL_WIDTH;
    if (view->column + GAP + width > screen->width)
        end_line(view);
    if (INDENT + width > screen->width) {
        roof_text_screen_wrap(screen, screen->dim, INDENT, name);
        roof_text_screen_wrap(screen, "", 2 * INDENT, value);
        return;
    }
    size_t gap = view->column ? GAP : INDENT;
    fprintf(screen->out, "%*s%s%s%s%*s%s", (int)gap, "", screen->dim, name, screen->reset,
            (int)(width - used), "", value);
    view->column += gap + width;
}

static void print_cells(struct view *view, const struct roof_row *row, const bool *common,
                        bool of_common)
{
    for (size_t cell = 0; cell < roof_column_count + view->table->metric_count; cell++) {
        if (common[cell] != of_common)
            continue;
        char *value = is_text(cell) ? roof_allocated(roof_text_printable(
                                          roof_column_text(&roof_columns[cell], row), ""))
                                    : spelled(number_of(view, cell, row));
        bool is_heading =
            strcmp(name_of(view, cell), "kernel") == 0 && strcmp(row->kernel, view->heading) == 0;
        if (*value && !is_heading)
            print_cell(view, name_of(view, cell), value);
        free(value);
    }
    end_line(view);
}

static void print_heading(const struct view *view, char *text)
{
    fputc('\n', view->screen.out);
    roof_text_screen_wrap(&view->screen, view->screen.bold, 0, text);
    free(text);
}

static void print_part(struct view *view, const struct roof_row *row, const bool *common,
                       size_t number)
{
    struct roof_guidance guidance =
        roof_guidance_of(row, &(struct roof_group){row->kernel, &row, 1});
    print_heading(view, roof_format("Row %zu: %s to win of %s", number,
                                    roof_format_duration(roof_row_saving_ns(row)).text,
                                    roof_format_duration(row->total_time_ns).text));
    roof_text_screen_wrap(&view->screen, "", INDENT, guidance.advice.text);
    print_cells(view, row, common, false);
    free(guidance.command);
}

static void print_rows(struct view *view, const struct roof_group *group)
{
    bool common[ROOF_MAX_FIELDS] = {0};
    for (size_t cell = 0; cell < roof_column_count + view->table->metric_count; cell++)
        common[cell] = is_common(view, cell, group);
    print_heading(view, group->count > 1 ? roof_format("In each of its %zu rows", group->count)
                                         : roof_format("Its row"));
    print_cells(view, group->parts[0], common, true);
    if (group->count == 1)
        return;
    const struct roof_row **parts = roof_array(group->count, sizeof(const struct roof_row *));
    memcpy(parts, group->parts, group->count * sizeof(const struct roof_row *));
    qsort(parts, group->count, sizeof(const struct roof_row *), roof_lead_order);
    for (size_t i = 0; i < group->count; i++)
        print_part(view, parts[i], common, i + 1);
    free(parts);
}

void roof_report_print_details(FILE *out, const struct roof_report *report)
{
    struct view view = {roof_text_screen_of(out), report->points.table, NULL, 0};
    const struct roof_document *document = &report->document;
    for (size_t place = 0; place < roof_sheet_shown(document, document->sheets); place++) {
        const struct roof_group *group = roof_ranked_group(&report->points, place);
        struct roof_row line;
        roof_ranked_point(&report->points, place, &line);
        struct roof_guidance guidance = roof_guidance_of(&line, group);
        char *command = roof_guidance_any_command(&guidance);
        print_heading(&view, roof_format("%s", group->name));
        roof_text_screen_command(&view.screen, INDENT, command);
        view.heading = group->name;
        print_rows(&view, group);
        free(command);
        free(guidance.command);
    }
}
