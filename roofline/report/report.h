/* What the parts of the report are made from. */
#ifndef ROOF_REPORT_REPORT_H
#define ROOF_REPORT_REPORT_H

#include <stdio.h>

#include "roofline/analysis/guidance.h"
#include "roofline/analysis/processes.h"
#include "roofline/analysis/ranked.h"
#include "roofline/analysis/steady.h"
#include "roofline/analysis/totals.h"
#include "roofline/report/document.h"

struct roof_report {
    struct roof_document document; /* whose context is the report */
    enum roof_grouping by;
    bool for_people;
    /* Of all rows. */
    size_t row_count;
    struct roof_totals run;
    struct roof_processes processes;
    struct roof_steady steady;
    bool steps_were_sought, has_origins;
    unsigned lost; /* what it can't tell apart, since lines of an earlier report merge them */
    /* Of the rows that pass the filter. */
    struct roof_totals totals;
    struct roof_sums sums;
    bool shows_steps; /* `points` are of the steady rows alone, and people see one step of them */
    struct roof_ranked points, ranges; /* `ranges` only where work was declared */
    struct roof_ranked start_up; /* the rows that ran mostly outside the steps, the longest first */
    size_t *useful, useful_count;  /* the places of those ranges */
    struct roof_guidance guidance; /* of the point that was made last, whose texts it holds */
    char *origin;                  /* likewise */
    struct roof_field point_fields[ROOF_MAX_FIELDS];
};

void roof_report_add_sheets(struct roof_report *report);
void roof_report_add_notes(struct roof_report *report);

/* For each line that the report shows. */
void roof_report_print_details(FILE *out, const struct roof_report *report);

#endif
