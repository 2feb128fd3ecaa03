/* Where a row lies on log axes or in the strip, or why it lies nowhere. */
#ifndef ROOF_CHART_POINTS_H
#define ROOF_CHART_POINTS_H

#include "roofline/chart/scene.h"

/* The entry of one subject, without its name and panel. */
struct roof_entry roof_entry_locate(const struct roof_subject *subject,
                                    const struct roof_chart_options *options);

/* The count that sets a row's height: its FLOPs, or its integer operations if those are more. */
double roof_row_operations(const struct roof_row *row);

/* The slowest level at which there is a point; -1 if there is none. */
int roof_spot_level(const struct roof_spot *spot);
int roof_spot_strip_level(const struct roof_spot *spot);

/* The slowest level at which both runs have a point; -1 if there is none. */
int roof_entry_arrow_level(const struct roof_entry *entry);

#endif
