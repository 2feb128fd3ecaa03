/* A run as a whole. */
#ifndef ROOF_ANALYSIS_TOTALS_H
#define ROOF_ANALYSIS_TOTALS_H

#include <stddef.h>

#include "roofline/read/table.h"

struct roof_totals {
    const char *device;      /* "" if no row names one; "several GPUs" if the names differ */
    const char *device_uuid; /* likewise */
    const char *ceilings;    /* "measured", "theoretical", "mixed", "unstated" or "no" */
    double launches, time_ns;
    double sm_clock_mhz; /* the mean over the time */
    unsigned caveats;    /* of any row, as roof_caveats_of() gives them */
};

struct roof_totals roof_totals_of(const struct roof_row *const *rows, size_t count);
struct roof_totals roof_totals_of_table(const struct roof_table *table);

#endif
