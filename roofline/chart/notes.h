/* The words around a chart: its heading, and what the picture leaves out. */
#ifndef ROOF_CHART_NOTES_H
#define ROOF_CHART_NOTES_H

#include "roofline/chart/scene.h"

/* Each result is printable text that the caller frees. */

/* The title, or else one made of the GPU's name. */
char *roof_notes_heading(const struct roof_chart *chart, const struct roof_panel *panel);

/* How much of the run is drawn, and where the ceilings come from. */
char *roof_notes_summary(const struct roof_chart *chart, const struct roof_panel *panel);

/* Reasons to read the points with care, a paragraph to a line. */
char *roof_notes_cautions(const struct roof_chart *chart, const struct roof_panel *panel);

/* The cautions, then a paragraph for each reason that rows have no point. */
char *roof_notes_all(const struct roof_chart *chart, const struct roof_panel *panel);

/* On the steady state. It is "" for all panels but the first, and is not freed. */
const char *roof_notes_steps(const struct roof_chart *chart, const struct roof_panel *panel);

#endif
