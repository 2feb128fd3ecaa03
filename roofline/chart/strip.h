/* The strip under the roofline, which holds the rows without FLOPs against the bandwidth roofs. */
#ifndef ROOF_CHART_STRIP_H
#define ROOF_CHART_STRIP_H

#include "roofline/chart/style.h"

/* Sets the `strip` of a panel whose rates are chosen. */
void roof_panel_fit_strip(struct roof_panel *panel, const struct roof_chart_options *options);

static inline size_t roof_strip_lanes(const struct roof_strip *strip)
{
    return strip->named + (strip->count > strip->named);
}

/* The lane of the row in that place among the strip's. */
static inline size_t roof_strip_lane(const struct roof_strip *strip, size_t place)
{
    return place < strip->named ? place : strip->named;
}

/* The row's bandwidth in the old run, at the slowest level that it has now; else NaN. */
double roof_strip_old_rate(const struct roof_entry *entry);

struct roof_caption roof_strip_heading(const struct roof_panel *panel);
/* What stands for the rows that share the last lane. */
struct roof_caption roof_strip_rest(const struct roof_strip *strip);
/* "DRAM 3.35 TB/s" */
struct roof_caption roof_strip_roof(const struct roof_strip *strip, int level);
/* "2.11 TB/s, 45%": the row's bandwidth, and its share of the row's own ceiling. */
struct roof_caption roof_strip_standing(const struct roof_entry *entry);

#endif
