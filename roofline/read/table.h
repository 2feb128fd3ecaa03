/* The rows of one or more files: roof's own CSV, or Nsight Compute's. */
#ifndef ROOF_READ_TABLE_H
#define ROOF_READ_TABLE_H

#include <stdbool.h>
#include <stddef.h>

#include "roofline/model/options.h"
#include "roofline/read/sums.h"

struct roof_stated_sums {
    size_t row; /* its place as it was read */
    struct roof_sums sums;
};

/* Start from all zeros. The rows' strings live until roof_table_free(). */
struct roof_table {
    struct roof_row *rows;
    size_t count;
    struct roof_stated_sums *stated; /* for the rows that are lines of a report, in their order */
    size_t stated_count;
    bool has_merged_lines; /* or else their sums are just those of their rows */
    const char *metrics[ROOF_MAX_EXTRA_METRICS]; /* the names of the files' metric columns */
    size_t metric_count;
    bool steps_were_sought; /* by a collector, whether or not it found any */
    struct roof_table_storage *storage;
};

/*
 * Appends a file's rows, with everything derived that can be. On a bad file it says the file, line
 * and cause on standard error and returns false.
 */
bool roof_table_read(struct roof_table *table, const char *path);

/* For one of the table's rows, which must not have moved. */
struct roof_sums roof_table_sums(const struct roof_table *table, const struct roof_row *row);

void roof_table_free(struct roof_table *table);

#endif
