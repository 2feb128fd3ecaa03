/* The CSV on disk. It is replaced whole each time, so that it is valid at every moment. */
#ifndef ROOF_COLLECTOR_FILE_H
#define ROOF_COLLECTOR_FILE_H

#include <stdio.h>

#include "collector/output/rows.h"

/* When CUDA starts: says so if the output can't be written, and turns to the temporary folder. */
void file_prepare(void);

/*
 * From one thread at a time. A pipe, a device or a descriptor gets the final rows alone. A failure
 * is said when it begins, since there may be no summary.
 */
bool file_write(const struct rows *rows, bool final);

/* Writes the CSV to any stream, and flushes it. */
bool file_print(FILE *out, const struct rows *rows);

/* Where the rows were last written, or NULL. */
const char *file_path(void);

/* The summary's lines: what was written, what is stale or missing and why, and what was kept. */
void file_describe(FILE *out);

/* For a forked child, which must not keep its parent's name taken. */
void file_forget(void);

#endif
