#include "roofline/chart/terminal_plot.h"

#include <string.h>

#include "roofline/chart/grid.h"
#include "roofline/chart/points.h"
#include "roofline/chart/roofs.h"
#include "roofline/chart/style.h"

#define GUTTER 7 /* the y axis and its numbers */

const char *const roof_terminal_marks[ROOF_LEVELS][3] = {
    {"·", "•", "●"}, {"▫", "▪", "■"}, {"▵", "▴", "▲"}};

const char *roof_terminal_mark(const struct roof_panel *panel, const struct roof_entry *entry,
                               int level)
{
    double share = entry->time_ns / panel->time_ns;
    return roof_terminal_marks[level][(share >= 0.001) + (share >= 0.01)];
}

struct plot {
    const struct roof_panel *panel;
    struct roof_grid grid;
};

/* The high end of an axis belongs to the last cell. */
static double column_of(const struct plot *plot, double x)
{
    return roof_span_share(plot->panel->x, x) * (plot->grid.columns - 1e-6);
}

static double row_of(const struct plot *plot, double y)
{
    return (1 - roof_span_share(plot->panel->y, y)) * (plot->grid.rows - 1e-6);
}

static int line_ink(const struct roof_line *line)
{
    return line->kind >= 0 ? roof_kind_styles[line->kind].terminal : ROOF_INK_PLAIN;
}

static void draw_line(struct plot *plot, double x0, double y0, double x1, double y1, int ink)
{
    roof_grid_line(&plot->grid, column_of(plot, x0), row_of(plot, y0), column_of(plot, x1),
                   row_of(plot, y1), ink);
}

static void draw_glyph(struct plot *plot, double x, double y, const char *glyph, int ink)
{
    if (roof_known(x))
        roof_grid_glyph(&plot->grid, (int)column_of(plot, x), (int)row_of(plot, y), glyph, ink);
}

static void draw_arrows(struct plot *plot, size_t keyed)
{
    for (size_t i = 0; i < plot->panel->count && keyed; i++) {
        const struct roof_entry *entry = &plot->panel->entries[i];
        keyed -= entry->absence == ROOF_PRESENT;
        int level = roof_entry_arrow_level(entry);
        if (level < 0)
            continue;
        const struct roof_spot *from = &entry->old_spot, *to = &entry->spot;
        draw_line(plot, from->x[level], from->y, to->x[level], to->y, ROOF_INK_FAINT);
        draw_glyph(plot, from->x[level], from->y, "○", ROOF_INK_FAINT);
    }
}

/* Where points share a cell, the longest-running is drawn last and shows. */
static void draw_points(struct plot *plot)
{
    const struct roof_panel *panel = plot->panel;
    for (size_t i = panel->count; i-- > 0;) {
        const struct roof_entry *entry = &panel->entries[i];
        int ink = roof_kind_styles[entry->kind].terminal;
        for (int level = ROOF_LEVELS - 1; level >= 0; level--)
            draw_glyph(plot, entry->spot.x[level], entry->spot.y,
                       roof_terminal_mark(panel, entry, level), ink);
    }
}

/* A key whose cell another key holds takes the nearest free one in its row. */
static void draw_keys(struct plot *plot, size_t keyed)
{
    bool taken[ROOF_GRID_ROWS][ROOF_GRID_COLUMNS] = {0};
    for (size_t i = 0, rank = 0; i < plot->panel->count && rank < keyed; i++) {
        const struct roof_entry *entry = &plot->panel->entries[i];
        if (entry->absence != ROOF_PRESENT)
            continue;
        int row = (int)row_of(plot, entry->spot.y);
        int column = (int)column_of(plot, entry->spot.x[roof_spot_level(&entry->spot)]);
        char key[] = {ROOF_TERMINAL_KEYS[rank++], '\0'};
        for (int step = 1; step < 2 * ROOF_GRID_COLUMNS;
             column += step % 2 ? step : -step, step++) {
            if (column >= 0 && column < plot->grid.columns && !taken[row][column]) {
                taken[row][column] = true;
                roof_grid_glyph(&plot->grid, column, row, key,
                                roof_kind_styles[entry->kind].terminal);
                break;
            }
        }
    }
}

/* Above the roof if there is room, else on or below it. The key names every roof anyway. */
static void label_flat(struct plot *plot, const struct roof_line *line)
{
    struct roof_caption caption = roof_caption_line(line);
    int length = (int)strlen(caption.text), ink = line_ink(line);
    int first = (int)column_of(plot, line->x0), last = (int)column_of(plot, line->x1);
    int own_row = (int)row_of(plot, line->y0);
    for (int row = own_row - 1; row <= own_row + 1; row++) {
        bool own_line = row == own_row && plot->grid.cells[row][last].ink == ink;
        int leftmost = row < own_row ? first - length / 2 : first;
        for (int column = last + 1 - length; column >= leftmost; column--) {
            if (roof_grid_label(&plot->grid, column, row, caption.text, ink, own_line))
                return;
        }
    }
}

/* Left of the top slope and right of the lowest; one between them is written across. */
static void label_slope(struct plot *plot, const struct roof_line *line)
{
    const struct roof_panel *panel = plot->panel;
    bool top = line + 1 == panel->lines + panel->line_count || line[1].level < 0;
    bool between = !top && line > panel->lines;
    struct roof_caption caption = roof_caption_line(line);
    int length = (int)strlen(caption.text);
    int shift = top ? -length - 1 : between ? -length / 2 : 2;
    for (int attempt = 0; attempt < 50; attempt++) {
        double along = 0.5 + (attempt % 2 ? -0.009 : 0.009) * attempt;
        int column = (int)column_of(plot, line->x0 + along * (line->x1 - line->x0));
        int row = (int)row_of(plot, line->y0 + along * (line->y1 - line->y0));
        if (roof_grid_label(&plot->grid, column + shift, row, caption.text, ROOF_INK_PLAIN,
                            between))
            return;
    }
}

static void print_rows(const struct roof_screen *screen, const struct plot *plot)
{
    struct roof_span span = plot->panel->y;
    int step = roof_tick_step(span, plot->grid.rows / 2);
    for (int row = 0; row < plot->grid.rows; row++) {
        struct roof_caption tick = {""};
        for (int decade = roof_first_tick(span, step); decade <= span.high; decade += step) {
            if ((int)row_of(plot, decade) == row)
                tick = roof_caption_y_tick(decade);
        }
        fprintf(screen->out, "%*s", GUTTER - 1, tick.text);
        roof_print_inked(screen->out, *tick.text ? "┤" : "│", ROOF_INK_FAINT, screen->colour);
        roof_grid_print_row(&plot->grid, row, screen->out, screen->colour);
    }
}

static void print_x_axis(const struct roof_screen *screen, const struct plot *plot)
{
    struct roof_grid axis = {.columns = GUTTER + plot->grid.columns, .rows = 3};
    for (int column = GUTTER - 1; column < axis.columns; column++)
        roof_grid_glyph(&axis, column, 0, column < GUTTER ? "└" : "─", ROOF_INK_FAINT);
    struct roof_span span = plot->panel->x;
    int step = roof_tick_step(span, plot->grid.columns / 7);
    for (int decade = roof_first_tick(span, step); decade <= span.high; decade += step) {
        struct roof_caption tick = roof_caption_x_tick(decade);
        int column = GUTTER + (int)column_of(plot, decade), length = (int)strlen(tick.text);
        roof_grid_glyph(&axis, column, 0, "┬", ROOF_INK_FAINT);
        column = (int)fmin(column - (length >> 1), axis.columns - length);
        roof_grid_label(&axis, column, 1, tick.text, ROOF_INK_PLAIN, false);
    }
    struct roof_caption title = roof_caption_x_axis(plot->panel);
    roof_grid_label(&axis, (GUTTER + axis.columns - (int)strlen(title.text)) / 2, 2, title.text,
                    ROOF_INK_PLAIN, false);
    for (int row = 0; row < axis.rows; row++)
        roof_grid_print_row(&axis, row, screen->out, screen->colour);
}

void roof_terminal_plot(const struct roof_screen *screen, const struct roof_panel *panel,
                        size_t keyed)
{
    struct plot plot = {.panel = panel};
    plot.grid.columns = screen->width - GUTTER;
    plot.grid.rows = (int)fmax(12, fmin(ROOF_GRID_ROWS, screen->width / 4.0));
    const struct roof_line *end = panel->lines + panel->line_count;
    for (const struct roof_line *line = panel->lines; line < end; line++)
        draw_line(&plot, line->x0, line->y0, line->x1, line->y1, line_ink(line));
    draw_arrows(&plot, keyed);
    for (const struct roof_line *line = panel->lines; line < end; line++)
        draw_glyph(&plot, line->ridge, line->y0, "◆", line_ink(line));
    draw_points(&plot);
    draw_keys(&plot, keyed);
    for (size_t i = panel->line_count; i-- > 0;)
        (panel->lines[i].kind >= 0 ? label_flat : label_slope)(&plot, &panel->lines[i]);
    fputs("FLOP/s\n", screen->out);
    print_rows(screen, &plot);
    print_x_axis(screen, &plot);
}
