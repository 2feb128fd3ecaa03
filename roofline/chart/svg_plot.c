#include "roofline/chart/svg_plot.h"

#include <stdlib.h>
#include <string.h>

#include "roofline/chart/points.h"
#include "roofline/chart/roofs.h"
#include "roofline/chart/style.h"
#include "roofline/chart/svg_margin.h"
#include "roofline/chart/svg_pen.h"
#include "roofline/model/numbers.h"
#include "roofline/model/text.h"
#include "roofline/support/memory.h"

#define NAME_SIZE 9.5
#define ROOF_SIZE 10.5
#define NEAR 60 /* pixels */

struct plot {
    const struct roof_pen *pen;
    const struct roof_panel *panel;
    struct roof_layout layout;
};

static struct roof_xy at(const struct plot *plot, double x, double y)
{
    return (struct roof_xy){ROOF_SVG_LEFT + roof_span_share(plot->panel->x, x) *
                                                (ROOF_SVG_RIGHT - ROOF_SVG_LEFT),
                            (1 - roof_span_share(plot->panel->y, y)) * ROOF_SVG_FRAME_HEIGHT};
}

double roof_svg_radius(const struct roof_panel *panel, double time_ns)
{
    double least = panel->plotted > 60 ? 2.2 : 3.2, most = panel->plotted > 20 ? 12 : 9;
    return fmax(least, most * sqrt(time_ns / panel->longest_ns));
}

bool roof_svg_shows_own_roof(const struct roof_panel *panel, const struct roof_entry *entry)
{
    return entry->absence == ROOF_PRESENT && roof_span_holds(panel->y, entry->own_roof);
}

static void draw_tick(const struct plot *plot, bool vertical, double value, bool major)
{
    const struct roof_panel *panel = plot->panel;
    struct roof_xy from = vertical ? at(plot, panel->x.low, value) : at(plot, value, panel->y.low);
    struct roof_xy to = vertical ? at(plot, panel->x.high, value) : at(plot, value, panel->y.high);
    double length = major ? 5 : 2.5;
    struct roof_xy tip = {from.x - (vertical ? length : 0), from.y + (vertical ? 0 : length)};
    roof_svg_line(plot->pen->out, from, tip, ROOF_SVG_FAINT, 0.8, "");
    if (!major)
        return;
    roof_svg_line(plot->pen->out, from, to, "#e6e9ed", 0.8, "");
    struct roof_caption text = vertical ? roof_caption_y_tick(value) : roof_caption_x_tick(value);
    struct roof_xy baseline = {tip.x - (vertical ? 3 : 0), tip.y + (vertical ? 4 : 14)};
    roof_svg_text(plot->pen, baseline, 11,
                  vertical ? "text-anchor=\"end\"" : "text-anchor=\"middle\"", text.text,
                  strlen(text.text));
}

static void draw_axis(const struct plot *plot, bool vertical)
{
    struct roof_span span = vertical ? plot->panel->y : plot->panel->x;
    int step = roof_tick_step(span, 12);
    bool narrow = span.high - span.low < 1.99;
    for (int decade = roof_first_tick(span, step) - step; decade <= span.high; decade += step) {
        for (int digit = 1; digit <= (step == 1 ? 9 : 1); digit++) {
            if (roof_span_holds(span, decade + log10(digit)))
                draw_tick(plot, vertical, decade + log10(digit),
                          digit == 1 || (narrow && (digit == 2 || digit == 5)));
        }
    }
}

static void draw_frame(const struct plot *plot)
{
    draw_axis(plot, false);
    draw_axis(plot, true);
    fprintf(plot->pen->out,
            "<rect class=\"frame\" x=\"%d\" width=\"%d\" height=\"%d\" fill=\"none\" "
            "stroke=\"" ROOF_SVG_FAINT "\" stroke-width=\".8\"/>\n",
            ROOF_SVG_LEFT, ROOF_SVG_RIGHT - ROOF_SVG_LEFT, ROOF_SVG_FRAME_HEIGHT);
    char *across = roof_format("Arithmetic intensity (%s)", roof_caption_x_axis(plot->panel).text);
    roof_svg_text(
        plot->pen,
        (struct roof_xy){(ROOF_SVG_LEFT + ROOF_SVG_RIGHT) / 2.0, ROOF_SVG_PLOT_HEIGHT - 5}, 12,
        "text-anchor=\"middle\"", across, strlen(across));
    free(across);
    const char *up = "Performance (FLOP/s)";
    fputs("<g transform=\"rotate(-90)\">", plot->pen->out);
    roof_svg_text(plot->pen, (struct roof_xy){-ROOF_SVG_FRAME_HEIGHT / 2.0, 15}, 12,
                  "text-anchor=\"middle\"", up, strlen(up));
    fputs("</g>\n", plot->pen->out);
}

const char *roof_svg_line_colour(const struct roof_line *line)
{
    return line->kind >= 0 ? roof_kind_styles[line->kind].on_light : ROOF_SVG_INK;
}

static void draw_roofs(struct plot *plot)
{
    for (size_t i = 0; i < plot->panel->line_count; i++) {
        const struct roof_line *line = &plot->panel->lines[i];
        struct roof_xy from = at(plot, line->x0, line->y0), to = at(plot, line->x1, line->y1);
        fputs("<g class=\"roof\">", plot->pen->out);
        roof_svg_line(plot->pen->out, from, to, roof_svg_line_colour(line), 1.6,
                      roof_svg_dashes(line->level));
        fputs("</g>\n", plot->pen->out);
        roof_layout_add_roof(&plot->layout, from, to);
        if (roof_known(line->ridge)) {
            roof_svg_diamond(plot->pen->out, at(plot, line->ridge, line->y0),
                             roof_svg_line_colour(line));
            roof_layout_add_marker(&plot->layout, at(plot, line->ridge, line->y0), 5);
        }
    }
}

static char *tooltip(const struct roof_panel *panel, const struct roof_entry *entry, int level)
{
    char *name = roof_allocated(roof_text_printable(entry->row->kernel, ""));
    char *text = roof_format(
        "%s\n%s FLOP per %s byte, %s, %s (%s of GPU time)", name,
        roof_caption_number(pow(10, entry->spot.x[level])).text, roof_level_titles[level],
        roof_caption_rate(pow(10, entry->spot.y), entry->kind).text,
        roof_format_duration(entry->time_ns).text, roof_caption_share(panel, entry->time_ns).text);
    free(name);
    return text;
}

/* The largest come first, so that they hide no small ones. */
static void draw_points(struct plot *plot)
{
    const struct roof_panel *panel = plot->panel;
    fputs("<g class=\"points\" fill-opacity=\".78\" stroke=\"#fff\" stroke-width=\".6\">\n",
          plot->pen->out);
    for (size_t i = 0; i < panel->count; i++) {
        const struct roof_entry *entry = &panel->entries[i];
        double radius = roof_svg_radius(panel, entry->time_ns);
        for (int level = 0; level < ROOF_LEVELS; level++) {
            if (!roof_known(entry->spot.x[level]))
                continue;
            struct roof_xy centre = at(plot, entry->spot.x[level], entry->spot.y);
            char *text = i < ROOF_SVG_TOOLTIPS ? tooltip(panel, entry, level) : NULL;
            roof_svg_marker(plot->pen->out, level, centre, radius,
                            roof_kind_styles[entry->kind].on_light, text);
            free(text);
            roof_layout_add_marker(&plot->layout, centre, radius);
        }
    }
    fputs("</g>\n", plot->pen->out);
}

static void draw_own_roofs(struct plot *plot)
{
    const struct roof_panel *panel = plot->panel;
    for (size_t i = 0; i < panel->count; i++) {
        const struct roof_entry *entry = &panel->entries[i];
        if (!roof_svg_shows_own_roof(panel, entry))
            continue;
        double x = entry->spot.x[roof_spot_level(&entry->spot)];
        struct roof_xy top = at(plot, x, entry->own_roof);
        roof_svg_own_roof(plot->pen->out, at(plot, x, entry->spot.y), top,
                          roof_kind_styles[entry->kind].on_light);
        roof_layout_add_marker(&plot->layout, top, 6);
    }
}

static void draw_arrows(struct plot *plot)
{
    for (size_t i = 0; i < plot->panel->count; i++) {
        const struct roof_entry *entry = &plot->panel->entries[i];
        int level = roof_entry_arrow_level(entry);
        if (level < 0)
            continue;
        struct roof_xy from = at(plot, entry->old_spot.x[level], entry->old_spot.y);
        struct roof_xy to = at(plot, entry->spot.x[level], entry->spot.y);
        double radius = roof_svg_radius(plot->panel, entry->time_ns);
        double length = hypot(to.x - from.x, to.y - from.y);
        if (length <= radius + 1) /* it has not left its own marker */
            continue;
        roof_svg_arrow(plot->pen->out, from, to, radius, roof_kind_styles[entry->kind].on_light);
        for (int step = 0; step < length; step += 3) {
            double share = step / length;
            roof_layout_add_marker(&plot->layout,
                                   (struct roof_xy){from.x + share * (to.x - from.x),
                                                    from.y + share * (to.y - from.y)},
                                   step ? 1 : 3);
        }
    }
}

static bool label_near(struct plot *plot, struct roof_xy centre, double radius, const char *text,
                       const char *attributes)
{
    struct roof_label label;
    if (!roof_layout_near(&plot->layout, centre, radius, roof_svg_label_size(text, NAME_SIZE),
                          &label))
        return false;
    roof_svg_label(plot->pen, &label, NAME_SIZE, attributes, text);
    return true;
}

/* The lowest of several slopes is named from below, where no other can be mistaken for it. */
static unsigned label_slopes(struct plot *plot)
{
    const struct roof_line *lines = plot->panel->lines;
    size_t count = 0;
    while (count < plot->panel->line_count && lines[count].level >= 0)
        count++;
    unsigned missing = 0;
    for (size_t i = 0; i < count; i++) {
        struct roof_caption text = roof_caption_line(&lines[i]);
        struct roof_label label;
        if (roof_layout_along(&plot->layout, at(plot, lines[i].x0, lines[i].y0),
                              at(plot, lines[i].x1, lines[i].y1), i > 0 || count == 1,
                              roof_svg_label_size(text.text, ROOF_SIZE), &label))
            roof_svg_label(plot->pen, &label, ROOF_SIZE, "", text.text);
        else
            missing |= 1U << i;
    }
    return missing;
}

static unsigned label_ridges(struct plot *plot)
{
    unsigned missing = 0;
    for (size_t i = 0; i < plot->panel->line_count; i++) {
        const struct roof_line *line = &plot->panel->lines[i];
        if (roof_known(line->ridge) &&
            !label_near(plot, at(plot, line->ridge, line->y0), 4, roof_caption_ridge(line).text,
                        "font-style=\"italic\" fill=\"" ROOF_SVG_FAINT "\""))
            missing |= 1U << i;
    }
    return missing;
}

static struct roof_xy centre_of(const struct plot *plot, const struct roof_entry *entry)
{
    return at(plot, entry->spot.x[roof_spot_level(&entry->spot)], entry->spot.y);
}

/* One label does for rows of a kernel that are alike and near, or whose markers cover each other.
 */
static bool named_nearby(const struct plot *plot, const struct roof_entry *entry,
                         const struct roof_entry *const *named, size_t count)
{
    struct roof_xy centre = centre_of(plot, entry);
    for (size_t i = 0; i < count; i++) {
        struct roof_xy other = centre_of(plot, named[i]);
        double reach = strcmp(entry->label, named[i]->label) == 0
                           ? NEAR
                           : roof_svg_radius(plot->panel, named[i]->time_ns);
        if (strcmp(entry->name, named[i]->name) == 0 &&
            hypot(centre.x - other.x, centre.y - other.y) < reach)
            return true;
    }
    return false;
}

static void label_points(struct plot *plot, size_t labels)
{
    const struct roof_entry *named[ROOF_LAYOUT_LABELS];
    size_t count = 0;
    for (size_t i = 0; i < plot->panel->count && count < labels && count < ROOF_LAYOUT_LABELS;
         i++) {
        const struct roof_entry *entry = &plot->panel->entries[i];
        if (entry->absence != ROOF_PRESENT || named_nearby(plot, entry, named, count))
            continue;
        named[count++] = entry;
        int level = roof_spot_level(&entry->spot);
        struct roof_xy centre = centre_of(plot, entry);
        double radius = roof_svg_radius(plot->panel, entry->time_ns);
        if (!label_near(plot, centre, level == ROOF_DRAM ? radius : 0.8 * radius, entry->label,
                        "class=\"name\""))
            continue;
        /* In a crowd, the outline shows which marker the leader means. */
        fputs("<g stroke=\"" ROOF_SVG_INK "\" stroke-width=\".7\">", plot->pen->out);
        roof_svg_marker(plot->pen->out, level, centre, radius, "none", NULL);
        fputs("</g>\n", plot->pen->out);
    }
}

unsigned roof_svg_plot(const struct roof_pen *pen, const struct roof_panel *panel, size_t labels)
{
    struct plot *plot = roof_array(1, sizeof *plot);
    plot->pen = pen;
    plot->panel = panel;
    plot->layout.low = (struct roof_xy){ROOF_SVG_LEFT + 2, 2};
    plot->layout.high = (struct roof_xy){ROOF_SVG_RIGHT - 2, ROOF_SVG_FRAME_HEIGHT - 2};
    draw_frame(plot);
    draw_own_roofs(plot);
    draw_points(plot);
    draw_roofs(plot);
    draw_arrows(plot);
    roof_svg_name_flat_roofs(pen, panel);
    unsigned missing = label_slopes(plot);
    missing |= label_ridges(plot);
    label_points(plot, labels);
    free(plot);
    return missing;
}
