/* The names of a chart's entries. */
#ifndef ROOF_CHART_NAMING_H
#define ROOF_CHART_NAMING_H

#include "roofline/chart/scene.h"

/* Sets each entry's `name`, and its `label` to the same. */
void roof_chart_name_entries(struct roof_chart *chart);

/* Where the panel has several rows of one name, their labels gain what differs among them. */
void roof_panel_label_sweeps(struct roof_chart *chart, struct roof_panel *panel);

#endif
