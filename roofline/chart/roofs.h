/* Which roofs a panel draws, and axes that hold them and the points. */
#ifndef ROOF_CHART_ROOFS_H
#define ROOF_CHART_ROOFS_H

#include "roofline/chart/scene.h"

/* Sets the axes and the lines of a panel whose entries are summed up and whose rates are chosen. */
void roof_panel_fit_roofs(struct roof_panel *panel, const struct roof_chart_options *options);

/* Whole decades between axis labels, such that there are at most `most` labels. */
int roof_tick_step(struct roof_span span, int most);

/* The first multiple of `step` in the span. */
int roof_first_tick(struct roof_span span, int step);

#endif
