/* A panel's rows without FLOPs in terminal cells. */
#ifndef ROOF_CHART_TERMINAL_STRIP_H
#define ROOF_CHART_TERMINAL_STRIP_H

#include "roofline/chart/terminal_plot.h"

void roof_terminal_strip(const struct roof_screen *screen, const struct roof_panel *panel);

#endif
