#include "roofline/chart/svg_pen.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/chart/measure.h"
#include "roofline/model/ceilings.h"
#include "roofline/support/memory.h"

#define TEXT_AIR 2.5 /* pixels that stay free at each end of a text */

void roof_markup_text(FILE *out, const char *text, size_t length)
{
    for (const char *end = text + length; text < end; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
}

static void end_text(FILE *out, const char *attributes, const char *text, size_t length)
{
    fprintf(out, " %s>", attributes);
    roof_markup_text(out, text, length);
    fputs("</text>\n", out);
}

void roof_svg_text(const struct roof_pen *pen, struct roof_xy baseline, double size,
                   const char *attributes, const char *text, size_t length)
{
    char *line = roof_allocated(strndup(text, length));
    double width = roof_measure(line, ROOF_FONT_SANS) * size;
    free(line);
    fprintf(pen->out,
            "<text x=\"%.1f\" y=\"%.1f\" font-size=\"%.3g\" textLength=\"%.1f\" "
            "lengthAdjust=\"spacingAndGlyphs\"",
            baseline.x, baseline.y, size * pen->text_scale, width);
    end_text(pen->out, attributes, text, length);
    if (!pen->ruler)
        return;
    fprintf(pen->ruler,
            "<text transform=\"scale(%g 1)\" x=\"%g\" y=\"%g\" font-size=\"%g\" "
            "style=\"text-anchor:start\"",
            ROOF_RULER_WIDTH / (width + 2 * TEXT_AIR), TEXT_AIR / 2, size, size);
    end_text(pen->ruler, attributes, text, length);
}

void roof_svg_line(FILE *out, struct roof_xy from, struct roof_xy to, const char *colour,
                   double width, const char *attributes)
{
    fprintf(out,
            "<line x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\" stroke=\"%s\" "
            "stroke-width=\"%g\" %s/>\n",
            from.x, from.y, to.x, to.y, colour, width, attributes);
}

void roof_svg_marker(FILE *out, int level, struct roof_xy centre, double radius, const char *fill,
                     const char *tooltip)
{
    double side = radius * sqrt(M_PI), tip = 1.555 * radius;
    if (level == ROOF_DRAM)
        fprintf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f\"", centre.x, centre.y, radius);
    else if (level == ROOF_L2)
        fprintf(out, "<path d=\"M%.1f %.1fh%.1fv%.1fh%.1fz\"", centre.x - side / 2,
                centre.y - side / 2, side, side, -side);
    else
        fprintf(out, "<path d=\"M%.1f %.1fl%.1f %.1fh%.1fz\"", centre.x, centre.y - tip,
                0.866 * tip, 1.5 * tip, -1.732 * tip);
    fprintf(out, " fill=\"%s\"%s\n", fill, tooltip ? ">" : "/>");
    if (tooltip) {
        fputs("<title>", out);
        roof_markup_text(out, tooltip, strlen(tooltip));
        fprintf(out, "</title></%s>\n", level == ROOF_DRAM ? "circle" : "path");
    }
}

void roof_svg_diamond(FILE *out, struct roof_xy centre, const char *colour)
{
    fprintf(out,
            "<path d=\"M%.1f %.1fl4 4l-4 4l-4-4z\" fill=\"#fff\" stroke=\"%s\" "
            "stroke-width=\"1.4\"/>\n",
            centre.x, centre.y - 4, colour);
}

void roof_svg_arrow(FILE *out, struct roof_xy from, struct roof_xy to, double short_by,
                    const char *colour)
{
    double length = hypot(to.x - from.x, to.y - from.y) - short_by;
    fprintf(out,
            "<g class=\"arrow\" transform=\"translate(%.1f %.1f) rotate(%.1f)\" stroke=\"%s\">"
            "<circle r=\"2.5\" fill=\"#fff\"/>",
            from.x, from.y, atan2(to.y - from.y, to.x - from.x) * 180 / M_PI, colour);
    if (length > 7)
        fprintf(out, "<path d=\"M2.5 0H%.1fv-2l4.5 2l-4.5 2v-2\" fill=\"%s\"/>", length - 5.5,
                colour);
    fputs("</g>\n", out);
}

void roof_svg_own_roof(FILE *out, struct roof_xy point, struct roof_xy top, const char *colour)
{
    roof_svg_line(out, point, top, colour, 0.6, "");
    roof_svg_line(out, (struct roof_xy){top.x - 7, top.y}, (struct roof_xy){top.x + 7, top.y},
                  colour, 1.6, "class=\"own-roof\"");
}

struct roof_xy roof_svg_label_size(const char *text, double size)
{
    return (struct roof_xy){roof_measure(text, ROOF_FONT_SANS) * size + 2 * TEXT_AIR,
                            1.33 * size + 1};
}

void roof_svg_label(const struct roof_pen *pen, const struct roof_label *label, double size,
                    const char *attributes, const char *text)
{
    const struct roof_box *box = &label->box;
    if (label->has_leader)
        roof_svg_line(pen->out, label->leader_from, label->leader_to, ROOF_SVG_FAINT, 0.6,
                      "class=\"leader\"");
    fprintf(pen->out,
            "<g class=\"label\" transform=\"translate(%.1f %.1f) rotate(%.2f)\" "
            "text-anchor=\"middle\">"
            "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"#fff\" "
            "fill-opacity=\".75\"/>",
            box->centre.x, box->centre.y, atan2(box->along.y, box->along.x) * 180 / M_PI,
            1 - box->width / 2, 1 - box->height / 2, box->width - 2, box->height - 2);
    roof_svg_text(pen, (struct roof_xy){0, 0.33 * size}, size, attributes, text, strlen(text));
    fputs("</g>\n", pen->out);
}

const char *roof_svg_dashes(int level)
{
    if (level == ROOF_L2)
        return "stroke-dasharray=\"7 3\"";
    return level == ROOF_L1 ? "stroke-dasharray=\"2 3\"" : "";
}
