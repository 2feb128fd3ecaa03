/* Everything measured so far, as the rows of the CSV. */
#ifndef ROOF_COLLECTOR_ROWS_H
#define ROOF_COLLECTOR_ROWS_H

#include "collector/output/snapshot.h"

struct row {
    struct roof_row csv;
    double extras[ROOF_MAX_EXTRA_METRICS];
    const struct gpu *gpu;
    const struct kernel *kernel;
    struct range *range;
    const struct launch_origin *launched_by; /* or NULL */
    enum origin origin;
    unsigned flags;
    char grid[36], block[36], flags_text[MAX_FLAGS_TEXT];
};

/* The rows with the most time come first. */
struct rows {
    struct row **at;
    size_t count, capacity;
    bool out_of_budget;
};

/* Without the lock, which it takes for a moment at a time. False if that takes longer than
 * `patience`, or if memory runs out. */
bool rows_take(struct rows *rows, double patience);
void rows_free(struct rows *rows);

#endif
