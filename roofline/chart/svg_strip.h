/* A panel's rows without FLOPs as SVG elements. */
#ifndef ROOF_CHART_SVG_STRIP_H
#define ROOF_CHART_SVG_STRIP_H

#include "roofline/chart/scene.h"
#include "roofline/chart/svg_pen.h"

/* It starts at y = 0. Returns its height. */
double roof_svg_strip(const struct roof_pen *pen, const struct roof_panel *panel);

#endif
