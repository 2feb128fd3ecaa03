#include "roofline/chart/svg.h"

#include <stdlib.h>
#include <string.h>

#include "roofline/chart/formats.h"
#include "roofline/chart/measure.h"
#include "roofline/chart/notes.h"
#include "roofline/chart/style.h"
#include "roofline/chart/svg_plot.h"
#include "roofline/chart/svg_strip.h"
#include "roofline/model/numbers.h"
#include "roofline/support/memory.h"

#define KEY_SIZE 10.5
#define KEY_HEIGHT 24

/* Where the next thing goes. */
struct sheet {
    struct roof_pen pen;
    double x, y;
};

static void write_paragraphs(struct sheet *sheet, const char *text, double size,
                             const char *attributes)
{
    double indent = 0;
    while (*text) {
        const char *line = text;
        size_t length = roof_take_line(&text, ROOF_FONT_SANS,
                                       (ROOF_SVG_TEXT_RIGHT - ROOF_SVG_LEFT - indent) / size);
        sheet->y += 1.45 * size;
        roof_svg_text(&sheet->pen, (struct roof_xy){ROOF_SVG_LEFT + indent, sheet->y - 0.3 * size},
                      size, attributes, line, length);
        indent = line[length] == '\n' ? 0 : size;
    }
}

/* Goes to the next line unless `width` still fits on this one. */
static void start_keys(struct sheet *sheet, double width)
{
    if (sheet->x + width > ROOF_SVG_TEXT_RIGHT) {
        sheet->x = ROOF_SVG_LEFT;
        sheet->y += KEY_HEIGHT;
    }
}

/* Writes an item's text and returns the centre of the `mark_width` left free before it. */
static struct roof_xy add_key(struct sheet *sheet, double mark_width, const char *text)
{
    double width = mark_width + 5 + roof_measure(text, ROOF_FONT_SANS) * KEY_SIZE;
    start_keys(sheet, width);
    struct roof_xy centre = {sheet->x + mark_width / 2, sheet->y + KEY_HEIGHT / 2.0};
    roof_svg_text(&sheet->pen, (struct roof_xy){sheet->x + mark_width + 5, centre.y + 4}, KEY_SIZE,
                  "", text, strlen(text));
    sheet->x += width + 15;
    return centre;
}

static void write_size_keys(struct sheet *sheet, const struct roof_panel *panel)
{
    if (panel->plotted + panel->strip.count < 2 || !(panel->longest_ns > 0))
        return;
    double decade = pow(10, floor(log10(panel->longest_ns)));
    double round_ns = floor(panel->longest_ns / decade) * decade;
    double times_ns[] = {round_ns / 10, round_ns};
    start_keys(sheet, 170);
    add_key(sheet, -5, "Total time:");
    sheet->x -= 8;
    for (int i = 0; i < 2; i++) {
        double radius = roof_svg_radius(panel, times_ns[i]);
        roof_svg_marker(sheet->pen.out, ROOF_DRAM,
                        add_key(sheet, 2 * radius, roof_format_duration(times_ns[i]).text), radius,
                        "#c3c9d0", NULL);
    }
}

static void write_roof_keys(struct sheet *sheet, const struct roof_panel *panel, unsigned lines)
{
    for (size_t i = 0; i < panel->line_count; i++) {
        const struct roof_line *line = &panel->lines[i];
        if (!(lines & 1U << i))
            continue;
        struct roof_xy at = add_key(sheet, 20, roof_caption_line_and_ridge(line).text);
        roof_svg_line(sheet->pen.out, (struct roof_xy){at.x - 10, at.y},
                      (struct roof_xy){at.x + 10, at.y}, roof_svg_line_colour(line), 1.6,
                      roof_svg_dashes(line->level));
    }
}

static void write_own_roof_key(struct sheet *sheet, const struct roof_panel *panel)
{
    for (size_t i = 0; i < panel->count; i++) {
        if (!roof_svg_shows_own_roof(panel, &panel->entries[i]))
            continue;
        struct roof_xy at = add_key(sheet, 14, "a row's own roof");
        roof_svg_own_roof(sheet->pen.out, (struct roof_xy){at.x, at.y + 5},
                          (struct roof_xy){at.x, at.y - 4}, ROOF_SVG_FAINT);
        return;
    }
}

static void write_legend(struct sheet *sheet, const struct roof_panel *panel, unsigned unlabelled)
{
    sheet->x = ROOF_SVG_LEFT;
    for (int kind = 0; kind < ROOF_CHART_KINDS; kind++) {
        if (panel->has_kind[kind])
            roof_svg_marker(sheet->pen.out, ROOF_DRAM,
                            add_key(sheet, 10, roof_kind_styles[kind].name), 5,
                            roof_kind_styles[kind].on_light, NULL);
    }
    for (int level = 0; level < ROOF_LEVELS; level++) {
        if (roof_panel_keys_level(panel, level))
            roof_svg_marker(sheet->pen.out, level, add_key(sheet, 11, roof_level_titles[level]),
                            4.5, ROOF_SVG_FAINT, NULL);
    }
    write_size_keys(sheet, panel);
    if (panel->has_arrows || panel->strip.has_arrows) {
        struct roof_xy at = add_key(sheet, 26, "old to new");
        roof_svg_arrow(sheet->pen.out, (struct roof_xy){at.x - 10, at.y},
                       (struct roof_xy){at.x + 13, at.y}, 0, ROOF_SVG_FAINT);
    }
    write_own_roof_key(sheet, panel);
    write_roof_keys(sheet, panel, unlabelled);
    if (sheet->x > ROOF_SVG_LEFT)
        sheet->y += KEY_HEIGHT + 3;
}

static void write_panel(struct sheet *sheet, const struct roof_chart *chart,
                        const struct roof_panel *panel)
{
    char *heading = roof_notes_heading(chart, panel), *notes = roof_notes_all(chart, panel);
    char *summary = roof_notes_summary(chart, panel);
    sheet->y += 10;
    write_paragraphs(sheet, heading, 15, "");
    write_paragraphs(sheet, roof_notes_steps(chart, panel), KEY_SIZE, "");
    write_paragraphs(sheet, summary, KEY_SIZE, "fill=\"" ROOF_SVG_FAINT "\"");
    sheet->y += 8;
    unsigned unlabelled = 0;
    if (panel->plotted || !panel->strip.count) {
        fprintf(sheet->pen.out, "<g class=\"plot\" transform=\"translate(0 %.1f)\">\n", sheet->y);
        unlabelled = roof_svg_plot(&sheet->pen, panel, chart->options.labels);
        fputs("</g>\n", sheet->pen.out);
        sheet->y += ROOF_SVG_PLOT_HEIGHT + 4;
    }
    if (panel->strip.count) {
        fprintf(sheet->pen.out, "<g class=\"strip\" transform=\"translate(0 %.1f)\">\n", sheet->y);
        sheet->y += roof_svg_strip(&sheet->pen, panel);
        fputs("</g>\n", sheet->pen.out);
    }
    write_legend(sheet, panel, unlabelled);
    write_paragraphs(sheet, notes, 9.5, "class=\"note\" fill=\"" ROOF_SVG_FAINT "\"");
    sheet->y += 10;
    free(heading);
    free(summary);
    free(notes);
}

void roof_svg_document(const struct roof_pen *pen, const struct roof_chart *chart)
{
    /* The height is known only once the notes have been broken into lines. */
    char *body;
    size_t size;
    struct sheet sheet = {.pen = *pen};
    sheet.pen.out = roof_allocated(open_memstream(&body, &size));
    for (size_t i = 0; i < chart->panel_count; i++)
        write_panel(&sheet, chart, &chart->panels[i]);
    roof_allocated(fclose(sheet.pen.out) == 0 ? body : NULL);
    int height = (int)ceil(sheet.y);
    fprintf(pen->out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" fill=\"" ROOF_SVG_INK "\" "
            "font-family=\"" ROOF_SVG_FONTS "\" text-rendering=\"geometricPrecision\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
            ROOF_SVG_WIDTH, height, ROOF_SVG_WIDTH, height);
    fwrite(body, 1, size, pen->out);
    fputs("</svg>\n", pen->out);
    free(body);
}

bool roof_chart_write_svg(FILE *out, const struct roof_chart *chart)
{
    roof_svg_document(&(struct roof_pen){.out = out, .text_scale = 1}, chart);
    return true;
}
