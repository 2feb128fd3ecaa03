/* The SVG document: for each panel a heading, the plot, a legend and the notes. */
#ifndef ROOF_CHART_SVG_H
#define ROOF_CHART_SVG_H

#include "roofline/chart/scene.h"
#include "roofline/chart/svg_pen.h"

void roof_svg_document(const struct roof_pen *pen, const struct roof_chart *chart);

#endif
