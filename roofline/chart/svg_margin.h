/* The names of the flat roofs. They stand right of the frame, where they can hide no point. */
#ifndef ROOF_CHART_SVG_MARGIN_H
#define ROOF_CHART_SVG_MARGIN_H

#include "roofline/chart/scene.h"
#include "roofline/chart/svg_pen.h"

void roof_svg_name_flat_roofs(const struct roof_pen *pen, const struct roof_panel *panel);

#endif
