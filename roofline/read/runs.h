/*
 * A run of 2 ranks after one of 4 leaves two old files beside its own. The CSV names no run, so the
 * files' times must tell them apart.
 */
#ifndef ROOF_READ_RUNS_H
#define ROOF_READ_RUNS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "roofline/model/row.h"

/* The ranks' files that were read so far. Start from all zeros, and free `files`. */
struct roof_runs {
    struct roof_rank_file *files;
    size_t count, capacity;
    bool warned;
};

/*
 * Warns on standard error, once, if this file and an earlier one can't be of one run. `row` is any
 * of the file's. Its texts and `path` must live as long as `runs`.
 */
void roof_runs_check(struct roof_runs *runs, FILE *file, const char *path,
                     const struct roof_row *row);

#endif
