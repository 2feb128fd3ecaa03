/* What became of the processes' CSVs, once the program has ended. */
#ifndef ROOF_LAUNCH_OUTPUTS_H
#define ROOF_LAUNCH_OUTPUTS_H

#include "roofline/launch/watch.h"
#include "roofline/read/table.h"

/* Counts of processes. */
struct roof_outputs {
    size_t launched;   /* those that launched a kernel, and so had a CSV to write */
    size_t unfinished; /* of those, the ones that ended abruptly or still run */
    size_t unsaved;    /* of those, the ones whose CSV is stale or missing */
};

struct roof_outputs roof_outputs_count(const struct roof_watch *watch);

/* Adds the rows of each file once, and says why where it can't. True if all CSVs were read. */
bool roof_outputs_read(const struct roof_watch *watch, struct roof_table *table);

/* Names the CSVs that were written. */
void roof_outputs_list(const struct roof_watch *watch);

/* Names those that are stale or missing, with the cause. */
void roof_outputs_list_unsaved(const struct roof_watch *watch);

#endif
