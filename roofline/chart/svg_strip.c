#include "roofline/chart/svg_strip.h"

#include <string.h>

#include "roofline/chart/measure.h"
#include "roofline/chart/points.h"
#include "roofline/chart/strip.h"
#include "roofline/chart/svg_plot.h"
#include "roofline/model/numbers.h"
#include "roofline/model/text.h"
#include "roofline/support/memory.h"

/* In pixels. A lane has its share of the time, its name, its track and its bandwidth. */
#define NAME_LEFT (ROOF_SVG_LEFT + 42)
#define MOST_NAME_WIDTH 278
#define NAME_GAP 14
#define LANE_HEIGHT 20.0
#define LINE_HEIGHT 15.0
#define TEXT_SIZE 9.5
#define AT_END "text-anchor=\"end\""

struct drawing {
    const struct roof_pen *pen;
    const struct roof_panel *panel;
    double left, top, bottom; /* of the tracks */
};

static double x_of(const struct drawing *drawing, double gb_per_s)
{
    return drawing->left + gb_per_s / drawing->panel->strip.high * (ROOF_SVG_RIGHT - drawing->left);
}

static double y_of(const struct drawing *drawing, size_t lane)
{
    return drawing->top + ((double)lane + 0.5) * LANE_HEIGHT;
}

/* Centred on `y`, and smaller where it would be wider than `room`. */
static void write_text(const struct drawing *drawing, double x, double y, double room,
                       const char *attributes, const char *text)
{
    double size = fmin(TEXT_SIZE, room / roof_measure(text, ROOF_FONT_SANS));
    roof_svg_text(drawing->pen, (struct roof_xy){x, y + 0.35 * size}, size, attributes, text,
                  strlen(text));
}

static void draw_axis(const struct drawing *drawing)
{
    const struct roof_strip *strip = &drawing->panel->strip;
    FILE *out = drawing->pen->out;
    double room = x_of(drawing, strip->step) - drawing->left - 4;
    for (int step = 0; step * strip->step <= strip->high; step++) {
        double x = x_of(drawing, step * strip->step);
        roof_svg_line(out, (struct roof_xy){x, drawing->top},
                      (struct roof_xy){x, drawing->bottom + 4}, "#e6e9ed", 0.8, "");
        write_text(drawing, x, drawing->bottom + 12, room, "text-anchor=\"middle\"",
                   step ? roof_format_si(step * strip->step * 1e9, "B/s").text : "0");
    }
    fprintf(out,
            "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"none\" "
            "stroke=\"" ROOF_SVG_FAINT "\" stroke-width=\".8\"/>\n",
            drawing->left, drawing->top, ROOF_SVG_RIGHT - drawing->left,
            drawing->bottom - drawing->top);
}

/* Each roof is named on a line of its own above the lanes, the slowest last. */
static void draw_roofs(const struct drawing *drawing)
{
    const struct roof_strip *strip = &drawing->panel->strip;
    double y = drawing->top;
    for (int level = 0; level < ROOF_LEVELS; level++) {
        if (!roof_known(strip->roofs[level]))
            continue;
        double x = x_of(drawing, strip->roofs[level]);
        y -= LINE_HEIGHT;
        fputs("<g class=\"strip-roof\">", drawing->pen->out);
        roof_svg_line(drawing->pen->out, (struct roof_xy){x, y + 2},
                      (struct roof_xy){x, drawing->bottom}, ROOF_SVG_INK, 1.6,
                      roof_svg_dashes(level));
        fputs("</g>\n", drawing->pen->out);
        write_text(drawing, x - 5, y + LINE_HEIGHT / 2, x - 5, AT_END,
                   roof_strip_roof(strip, level).text);
    }
}

static void name_lane(const struct drawing *drawing, size_t lane, double time_ns, const char *name)
{
    double y = y_of(drawing, lane);
    write_text(drawing, NAME_LEFT - 7, y, 36, AT_END " fill=\"" ROOF_SVG_FAINT "\"",
               roof_caption_share(drawing->panel, time_ns).text);
    write_text(drawing, NAME_LEFT, y, MOST_NAME_WIDTH, "class=\"lane\"", name);
}

static void draw_named(const struct drawing *drawing, size_t lane, const struct roof_entry *entry)
{
    double y = y_of(drawing, lane), radius = roof_svg_radius(drawing->panel, entry->time_ns);
    struct roof_xy centre = {
        x_of(drawing, entry->spot.gb_per_s[roof_spot_strip_level(&entry->spot)]), y};
    name_lane(drawing, lane, entry->time_ns, entry->label);
    write_text(drawing, ROOF_SVG_RIGHT + 8, y, ROOF_SVG_TEXT_RIGHT - ROOF_SVG_RIGHT - 4, "",
               roof_strip_standing(entry).text);
    roof_svg_line(drawing->pen->out, (struct roof_xy){drawing->left, y}, centre, "#d5dae0", 3, "");
    struct roof_xy old = {x_of(drawing, roof_strip_old_rate(entry)), y};
    if (fabs(old.x - centre.x) > radius + 1)
        roof_svg_arrow(drawing->pen->out, old, centre, radius, ROOF_SVG_FAINT);
}

static char *tooltip(const struct roof_panel *panel, const struct roof_entry *entry, int level)
{
    char *name = roof_allocated(roof_text_printable(entry->row->kernel, ""));
    char *text = roof_format("%s\nNo FLOPs, %s at %s, %s (%s of GPU time)", name,
                             roof_format_si(entry->spot.gb_per_s[level] * 1e9, "B/s").text,
                             roof_level_titles[level], roof_format_duration(entry->time_ns).text,
                             roof_caption_share(panel, entry->time_ns).text);
    free(name);
    return text;
}

static void draw_points(const struct drawing *drawing)
{
    const struct roof_panel *panel = drawing->panel;
    FILE *out = drawing->pen->out;
    fputs("<g class=\"strip-points\" fill-opacity=\".78\" stroke=\"#fff\" stroke-width=\".6\">\n",
          out);
    for (size_t i = 0, place = 0; i < panel->count; i++) {
        const struct roof_entry *entry = &panel->entries[i];
        if (entry->absence != ROOF_NO_FLOPS)
            continue;
        double y = y_of(drawing, roof_strip_lane(&panel->strip, place++));
        for (int level = 0; level < ROOF_LEVELS; level++) {
            if (!roof_known(entry->spot.gb_per_s[level]))
                continue;
            char *text = i < ROOF_SVG_TOOLTIPS ? tooltip(panel, entry, level) : NULL;
            roof_svg_marker(out, level,
                            (struct roof_xy){x_of(drawing, entry->spot.gb_per_s[level]), y},
                            roof_svg_radius(panel, entry->time_ns), ROOF_NO_FLOPS_COLOUR, text);
            free(text);
        }
    }
    fputs("</g>\n", out);
}

static double track_left(const struct roof_panel *panel)
{
    double widest = roof_measure(roof_strip_rest(&panel->strip).text, ROOF_FONT_SANS);
    for (size_t i = 0, lane = 0; lane < panel->strip.named; i++) {
        if (panel->entries[i].absence != ROOF_NO_FLOPS)
            continue;
        widest = fmax(widest, roof_measure(panel->entries[i].label, ROOF_FONT_SANS));
        lane++;
    }
    return NAME_LEFT + fmin(widest * TEXT_SIZE, MOST_NAME_WIDTH) + NAME_GAP;
}

double roof_svg_strip(const struct roof_pen *pen, const struct roof_panel *panel)
{
    const struct roof_strip *strip = &panel->strip;
    struct roof_caption heading = roof_strip_heading(panel);
    roof_svg_text(pen, (struct roof_xy){ROOF_SVG_LEFT, 20}, 12, "", heading.text,
                  strlen(heading.text));
    struct drawing drawing = {pen, panel, .left = track_left(panel), .top = 26};
    for (int level = 0; level < ROOF_LEVELS; level++)
        drawing.top += roof_known(strip->roofs[level]) ? LINE_HEIGHT : 0;
    drawing.bottom = drawing.top + (double)roof_strip_lanes(strip) * LANE_HEIGHT;
    draw_axis(&drawing);
    for (size_t i = 0, lane = 0; lane < strip->named; i++) {
        if (panel->entries[i].absence == ROOF_NO_FLOPS)
            draw_named(&drawing, lane++, &panel->entries[i]);
    }
    if (strip->count > strip->named)
        name_lane(&drawing, strip->named, strip->rest_ns, roof_strip_rest(strip).text);
    draw_points(&drawing);
    draw_roofs(&drawing);
    return drawing.bottom + 24;
}
