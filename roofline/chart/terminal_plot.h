/* A panel's roofs, points and axes in terminal cells. */
#ifndef ROOF_CHART_TERMINAL_PLOT_H
#define ROOF_CHART_TERMINAL_PLOT_H

#include <stdio.h>

#include "roofline/chart/scene.h"

struct roof_screen {
    FILE *out;
    int width;
    bool colour;
};

/* What stands for a point: by level, then small, medium and large; and the named points' keys. */
extern const char *const roof_terminal_marks[ROOF_LEVELS][3];
const char *roof_terminal_mark(const struct roof_panel *panel, const struct roof_entry *entry,
                               int level);
#define ROOF_TERMINAL_KEYS "123456789abcdefghijklmnopqrstuvwxyz"

/* The first `keyed` entries with a point are drawn as their keys. */
void roof_terminal_plot(const struct roof_screen *screen, const struct roof_panel *panel,
                        size_t keyed);

#endif
