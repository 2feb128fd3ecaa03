/* A panel's axes, roofs, points and labels as SVG elements. */
#ifndef ROOF_CHART_SVG_PLOT_H
#define ROOF_CHART_SVG_PLOT_H

#include "roofline/chart/scene.h"
#include "roofline/chart/svg_pen.h"

/* In pixels. The frame starts at y = 0. */
#define ROOF_SVG_WIDTH 800
#define ROOF_SVG_LEFT 66
#define ROOF_SVG_RIGHT 704 /* the flat roofs are named beyond it */
#define ROOF_SVG_TEXT_RIGHT 788
#define ROOF_SVG_FRAME_HEIGHT 440
#define ROOF_SVG_PLOT_HEIGHT 484

/* For the longest-running rows; beyond them names would only swell the file. */
#define ROOF_SVG_TOOLTIPS 2000

/* The marker for a total time: its area is in proportion, down to a size that can be seen. */
double roof_svg_radius(const struct roof_panel *panel, double time_ns);

bool roof_svg_shows_own_roof(const struct roof_panel *panel, const struct roof_entry *entry);

const char *roof_svg_line_colour(const struct roof_line *line);

/* Returns a bit for each of the panel's lines whose label or ridge found no room. */
unsigned roof_svg_plot(const struct roof_pen *pen, const struct roof_panel *panel, size_t labels);

#endif
