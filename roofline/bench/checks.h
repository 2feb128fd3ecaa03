/* Compares the counts that roof-known-work expects with those of a run. */
#ifndef ROOF_BENCH_CHECKS_H
#define ROOF_BENCH_CHECKS_H

#include <stdio.h>

#include "roofline/read/table.h"

struct roof_checks {
    int repeats;
    bool verbose; /* a right 0 is listed too */
    bool of_twins;
    FILE *out;

    bool any_wrong;
    char problem[128]; /* the first wrong count, else the first that is missing */
};

/*
 * Reads `case,column,expected,tolerance_percent` from `expected_path`, prints each beside what
 * `counts` gives for one of the repeats, and returns the exit status.
 */
int roof_checks_run(struct roof_checks *checks, const char *expected_path,
                    const struct roof_table *counts);

#endif
