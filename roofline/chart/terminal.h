/* The chart as text. It fits the width of the terminal behind `out` and respects NO_COLOR. */
#ifndef ROOF_CHART_TERMINAL_H
#define ROOF_CHART_TERMINAL_H

#include <stdio.h>

#include "roofline/chart/scene.h"

/* The DRAM roofline of a report's lines, to go under it. It reorders the table's rows. */
void roof_chart_terminal(FILE *out, struct roof_table *table);

/* The defaults that suit the terminal behind `out`, or a text file if it is NULL. */
struct roof_chart_options roof_chart_terminal_options(FILE *out);

/* A roof_chart_writer that never fails. */
bool roof_chart_write_terminal(FILE *out, const struct roof_chart *chart);

#endif
