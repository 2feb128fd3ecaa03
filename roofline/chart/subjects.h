/* From the rows of one run or two to the things that a chart draws. */
#ifndef ROOF_CHART_SUBJECTS_H
#define ROOF_CHART_SUBJECTS_H

#include "roofline/analysis/group.h"
#include "roofline/chart/scene.h"
#include "roofline/read/table.h"

/* A run's groups, kept apart for each model of GPU. */
struct roof_grouped_run {
    struct roof_groups by_device[ROOF_CHART_MAX_PANELS];
    size_t devices;
};

/* Start from all zeros. The items point into the tables or the groups. */
struct roof_subjects {
    struct roof_subject *items;
    size_t count;
    struct roof_grouped_run run, old, start_up;
};

/* Reorders the tables' rows. `old` may be NULL. With `by_step`, both runs have a steady state, and
 * the other rows are set apart. On failure it says why on standard error. */
bool roof_subjects_make(struct roof_subjects *subjects, struct roof_table *run,
                        struct roof_table *old, enum roof_grouping by, bool by_step);
void roof_subjects_free(struct roof_subjects *subjects);

#endif
