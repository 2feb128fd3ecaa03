#include "roofline/chart/svg_margin.h"

#include <stdlib.h>
#include <string.h>

#include "roofline/chart/style.h"
#include "roofline/chart/svg_pen.h"
#include "roofline/chart/svg_plot.h"

#define PITCH 28.0 /* two lines of text */

struct tag {
    const struct roof_line *line;
    double roof_y, y;
};

static int from_the_top(const void *left, const void *right)
{
    const struct tag *a = left, *b = right;
    return (a->roof_y > b->roof_y) - (a->roof_y < b->roof_y);
}

/* Tags that would touch form a stack, centred on their roofs as far as the frame allows. */
static void spread(struct tag *tags, int count)
{
    for (int last = 0; last < count; last++) {
        for (int first = last; first >= 0; first--) {
            int size = last - first + 1;
            double top = 0;
            for (int i = 0; i < size; i++)
                top += (tags[first + i].roof_y - i * PITCH) / size;
            top = fmax(PITCH / 2, fmin(top, ROOF_SVG_FRAME_HEIGHT - (size - 0.5) * PITCH));
            for (int i = 0; i < size; i++)
                tags[first + i].y = top + i * PITCH;
            if (first > 0 && tags[first - 1].y + PITCH < top - 0.01)
                break;
        }
    }
}

void roof_svg_name_flat_roofs(const struct roof_pen *pen, const struct roof_panel *panel)
{
    struct tag tags[ROOF_CHART_KINDS];
    int count = 0;
    for (size_t i = 0; i < panel->line_count; i++) {
        const struct roof_line *line = &panel->lines[i];
        double y = (1 - roof_span_share(panel->y, line->y0)) * ROOF_SVG_FRAME_HEIGHT;
        if (line->kind >= 0)
            tags[count++] = (struct tag){line, y, y};
    }
    qsort(tags, (size_t)count, sizeof *tags, from_the_top);
    spread(tags, count);
    for (const struct tag *tag = tags; tag < tags + count; tag++) {
        int kind = tag->line->kind;
        const char *name = roof_flat_roof_name(kind);
        struct roof_caption rate = roof_caption_rate(tag->line->rate, kind);
        fprintf(pen->out,
                "<path d=\"M%d %.1fl11 %.1fm0 -11v22\" fill=\"none\" stroke=\"%s\" "
                "stroke-width=\"1.2\"/>\n",
                ROOF_SVG_RIGHT, tag->roof_y, tag->y - tag->roof_y, roof_kind_styles[kind].on_light);
        roof_svg_text(pen, (struct roof_xy){ROOF_SVG_RIGHT + 15, tag->y - 2.5}, 10,
                      "class=\"roof-name\"", name, strlen(name));
        roof_svg_text(pen, (struct roof_xy){ROOF_SVG_RIGHT + 15, tag->y + 10.5}, 10,
                      "class=\"roof-rate\"", rate.text, strlen(rate.text));
    }
}
