/* The ceilings that stand for a panel, whose rows may each have their own. */
#ifndef ROOF_CHART_RATES_H
#define ROOF_CHART_RATES_H

#include "roofline/chart/scene.h"

/* Sets the panel's `ceilings` and `rates`, and each entry's `own_roof`. */
void roof_panel_choose_rates(struct roof_panel *panel);

#endif
