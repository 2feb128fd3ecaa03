/* The rows of a block that the program asked for, and how far they have come. */
#ifndef ROOF_COLLECTOR_BLOCK_ROWS_H
#define ROOF_COLLECTOR_BLOCK_ROWS_H

#include "collector/output/rows.h"

/* python/roof/_collector.py has the same layout. */
struct block_progress {
    uint64_t rows;
    uint64_t pending;    /* rows that lack counts, and may get them from further launches */
    uint64_t unknown;    /* rows that lack counts, and whose code or graph may have gone unseen */
    uint64_t inflated;   /* rows whose fp16 FLOPs may be constants that unseen code loads */
    uint64_t samples;    /* so far, in the whole process */
    uint64_t overflowed; /* 1 if launches may be missing, as block_rows_select() says */
    uint64_t lacks_counters; /* 1 if they are required, and a GPU gives none */
};

/* Keeps the rows inside the range of that name, with the ranges that are inside it alone. False if
 * some of its launches may be among those that were past the limits on ranges. */
bool block_rows_select(struct rows *rows, const char *name);

/* For rows that do not stand for all that the GPU did in one stretch of time. */
void block_rows_drop_timeline(struct rows *rows);

/* Without the lock. */
struct block_progress block_rows_progress(const struct rows *rows);

#endif
