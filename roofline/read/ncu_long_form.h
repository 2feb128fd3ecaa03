/*
 * The form of Nsight Compute's CSV that has a line for each metric. The lines of a launch need not
 * follow one another: ranks write theirs at the same time, and a spreadsheet sorts them.
 */
#ifndef ROOF_READ_NCU_LONG_FORM_H
#define ROOF_READ_NCU_LONG_FORM_H

#include "roofline/read/ncu_line.h"

/* Start from all zeros. */
struct roof_ncu_long_form {
    struct roof_ncu_open_launch *first, *last;
    void *by_key;
};

/* Takes the current record, a row. `under_header` tells that it is the first after a header. */
void roof_ncu_long_form_take(struct roof_ncu_long_form *form, struct roof_ncu_lines *lines,
                             bool under_header);

/* Makes a row of each launch so far. */
void roof_ncu_long_form_finish(struct roof_ncu_long_form *form, struct roof_reader *reader);

#endif
