/* SVG elements. They keep to what vector editors and PDF converters also draw: no CSS, no filters.
 */
#ifndef ROOF_CHART_SVG_PEN_H
#define ROOF_CHART_SVG_PEN_H

#include <stdio.h>

#include "roofline/chart/layout.h"

#define ROOF_SVG_INK "#1f2328"
#define ROOF_SVG_FAINT "#59636e"

#define ROOF_SVG_FONTS "'DejaVu Sans', Verdana, sans-serif"

/*
 * Each text states the width that the layout gave it, and browsers fit any font to that. For a
 * renderer that doesn't, `text_scale` shrinks the letters.
 */
struct roof_pen {
    FILE *out;
    double text_scale;
    /* NULL, or gets each text again, stretched so that its room runs from 0 to ROOF_RULER_WIDTH. */
    FILE *ruler;
};

#define ROOF_RULER_WIDTH 1000

/* Printable text as character data, for XML and HTML alike. */
void roof_markup_text(FILE *out, const char *text, size_t length);

/* `attributes` is markup, never a user's text. */
void roof_svg_text(const struct roof_pen *pen, struct roof_xy baseline, double size,
                   const char *attributes, const char *text, size_t length);
void roof_svg_line(FILE *out, struct roof_xy from, struct roof_xy to, const char *colour,
                   double width, const char *attributes);

/* A circle, square or triangle by level, all of one area. `tooltip` may be NULL. */
void roof_svg_marker(FILE *out, int level, struct roof_xy centre, double radius, const char *fill,
                     const char *tooltip);
void roof_svg_diamond(FILE *out, struct roof_xy centre, const char *colour);

/* A ring at `from`, and an arrow that stops `short_by` before `to` if there is room for one. */
void roof_svg_arrow(FILE *out, struct roof_xy from, struct roof_xy to, double short_by,
                    const char *colour);

/* A short bar at `top`, on a stem from the point. */
void roof_svg_own_roof(FILE *out, struct roof_xy point, struct roof_xy top, const char *colour);

/* The size of the box that a label needs, and the label in its place. */
struct roof_xy roof_svg_label_size(const char *text, double size);
void roof_svg_label(const struct roof_pen *pen, const struct roof_label *label, double size,
                    const char *attributes, const char *text);

/* The dashes of a level's roof, as attributes. */
const char *roof_svg_dashes(int level);

#endif
