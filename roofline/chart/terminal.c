#include "roofline/chart/terminal.h"

#include <stdlib.h>
#include <string.h>

#include "roofline/analysis/steady.h"
#include "roofline/chart/chart.h"
#include "roofline/chart/grid.h"
#include "roofline/chart/measure.h"
#include "roofline/chart/notes.h"
#include "roofline/chart/points.h"
#include "roofline/chart/strip.h"
#include "roofline/chart/style.h"
#include "roofline/chart/subjects.h"
#include "roofline/chart/terminal_plot.h"
#include "roofline/chart/terminal_strip.h"
#include "roofline/model/numbers.h"
#include "roofline/support/memory.h"
#include "roofline/support/tty.h"

#define NARROWEST 30
#define WIDE 72 /* from here on, the named points have all their numbers */

static struct roof_screen open_screen(FILE *out)
{
    int descriptor = out ? fileno(out) : -1;
    long width = roof_tty_width(descriptor, 80);
    return (struct roof_screen){out, (int)fmax(NARROWEST, fmin(ROOF_GRID_COLUMNS, (double)width)),
                                roof_tty_has_colour(descriptor)};
}

static int name_width(const struct roof_screen *screen)
{
    return screen->width - (screen->width >= WIDE ? 42 : 10);
}

static void print_wrapped(const struct roof_screen *screen, const char *text)
{
    int indent = 0;
    while (*text) {
        const char *line = text;
        size_t length = roof_take_line(&text, ROOF_FONT_TERMINAL, screen->width - indent);
        fprintf(screen->out, "%*s%.*s\n", indent, "", (int)length, line);
        indent = line[length] == '\n' ? 0 : 2;
    }
}

/* Adds to a run of key items, starting a new line where one would not fit. */
static void print_item(const struct roof_screen *screen, int *used, const char *mark, int ink,
                       const char *text)
{
    int width =
        (int)(roof_measure(mark, ROOF_FONT_TERMINAL) + 1 + roof_measure(text, ROOF_FONT_TERMINAL));
    if (*used) {
        bool fits = *used + 3 + width <= screen->width;
        fputs(fits ? "   " : "\n", screen->out);
        *used = fits ? *used + 3 : 0;
    }
    roof_print_inked(screen->out, mark, ink, screen->colour);
    fprintf(screen->out, " %s", text);
    *used += width;
}

static void print_roof_key(const struct roof_screen *screen, const struct roof_panel *panel)
{
    int used = 0;
    for (size_t i = 0; i < panel->line_count; i++) {
        const struct roof_line *line = &panel->lines[i];
        int ink = line->kind >= 0 ? roof_kind_styles[line->kind].terminal : ROOF_INK_PLAIN;
        struct roof_caption text =
            screen->width >= 44 ? roof_caption_line_and_ridge(line) : roof_caption_line(line);
        print_item(screen, &used, line->kind >= 0 ? "◆" : "/", ink, text.text);
    }
    if (used)
        fputc('\n', screen->out);
}

static void print_point_key(const struct roof_screen *screen, const struct roof_panel *panel)
{
    int used = 0;
    for (int kind = 0; screen->colour && kind < ROOF_WORK_KINDS; kind++) {
        if (panel->has_kind[kind])
            print_item(screen, &used, "●", roof_kind_styles[kind].terminal,
                       roof_kind_styles[kind].name);
    }
    for (int level = 0; level < ROOF_LEVELS; level++) {
        if (roof_panel_keys_level(panel, level))
            print_item(screen, &used, roof_terminal_marks[level][2], ROOF_INK_PLAIN,
                       roof_level_titles[level]);
    }
    print_item(screen, &used, "·•●", ROOF_INK_PLAIN, "more time");
    if (panel->has_arrows || panel->strip.has_arrows)
        print_item(screen, &used, "○", ROOF_INK_FAINT, "old run");
    fputc('\n', screen->out);
}

static void print_named_points(const struct roof_screen *screen, const struct roof_panel *panel,
                               size_t keyed)
{
    bool wide = screen->width >= WIDE;
    if (keyed)
        fprintf(screen->out, "    time%s\n", wide ? "    FLOP/B   FLOP/s  precision" : "");
    for (size_t i = 0, rank = 0; i < panel->count && rank < keyed; i++) {
        const struct roof_entry *entry = &panel->entries[i];
        if (entry->absence != ROOF_PRESENT)
            continue;
        const struct roof_kind_style *style = &roof_kind_styles[entry->kind];
        roof_print_inked(screen->out, (char[]){ROOF_TERMINAL_KEYS[rank++], '\0'}, style->terminal,
                         screen->colour);
        fprintf(screen->out, " %6s", roof_caption_share(panel, entry->time_ns).text);
        double x = entry->spot.x[roof_spot_level(&entry->spot)];
        if (wide)
            fprintf(screen->out, " %9s %8.8s  %-11s", roof_caption_number(pow(10, x)).text,
                    roof_format_si(pow(10, entry->spot.y + 9), "").text,
                    entry->kind == ROOF_ANY_WORK ? "-" : style->name);
        const char *rest = entry->label;
        size_t length = roof_take_line(&rest, ROOF_FONT_TERMINAL, name_width(screen));
        fprintf(screen->out, "  %.*s\n", (int)length, entry->label);
    }
}

static void print_panel(const struct roof_screen *screen, const struct roof_chart *chart,
                        const struct roof_panel *panel)
{
    char *heading = roof_notes_heading(chart, panel), *notes = roof_notes_all(chart, panel);
    char *title = roof_format("%s (%s)", heading, roof_caption_ceilings(panel).text);
    print_wrapped(screen, title);
    print_wrapped(screen, roof_notes_steps(chart, panel));
    if (panel->plotted) {
        size_t keyed = chart->options.labels;
        if (keyed > strlen(ROOF_TERMINAL_KEYS))
            keyed = strlen(ROOF_TERMINAL_KEYS);
        roof_terminal_plot(screen, panel, keyed);
        print_roof_key(screen, panel);
        print_point_key(screen, panel);
        print_named_points(screen, panel, keyed);
    }
    if (panel->strip.count) {
        print_wrapped(screen, roof_strip_heading(panel).text);
        roof_terminal_strip(screen, panel);
    }
    if (panel->strip.count && !panel->plotted)
        print_point_key(screen, panel);
    print_wrapped(screen, notes);
    free(title);
    free(heading);
    free(notes);
}

bool roof_chart_write_terminal(FILE *out, const struct roof_chart *chart)
{
    struct roof_screen screen = open_screen(out);
    for (size_t i = 0; i < chart->panel_count; i++) {
        if (i)
            fputc('\n', out);
        print_panel(&screen, chart, &chart->panels[i]);
    }
    return true;
}

struct roof_chart_options roof_chart_terminal_options(FILE *out)
{
    struct roof_screen screen = open_screen(out);
    return (struct roof_chart_options){.levels = 1U << ROOF_DRAM,
                                       .labels = 9,
                                       .listed = 4,
                                       .name_width = (size_t)fmin(name_width(&screen), 56),
                                       .label_width = (size_t)name_width(&screen)};
}

void roof_chart_terminal(FILE *out, struct roof_table *table)
{
    struct roof_steady steady = roof_steady_of(table);
    struct roof_subjects subjects = {0};
    struct roof_chart_options options = roof_chart_terminal_options(out);
    options.follows_report = true;
    options.by_step = roof_steady_is_found(&steady);
    struct roof_chart chart;
    if (roof_subjects_make(&subjects, table, NULL, ROOF_BY_ORIGIN, options.by_step) &&
        roof_chart_build(&chart, subjects.items, subjects.count, &options)) {
        roof_chart_write_terminal(out, &chart);
        roof_chart_free(&chart);
    }
    roof_subjects_free(&subjects);
}
