/* Turns a board's totals into FLOPs and bytes. */
#ifndef ROOF_TWINS_COUNTS_H
#define ROOF_TWINS_COUNTS_H

#include "collector/code/elf.h"
#include "collector/twins/kind.h"
#include "roofline/model/ceilings.h"

struct legend;

/* Of one launch. What was not measured is NaN, and has a reason. */
struct twin_counts {
    double flops[ROOF_WORK_KINDS];    /* or the counts of a census */
    double read_bytes, written_bytes; /* distinct ones, in whole sectors */
    const char *why_no_flops, *why_no_footprint;
};

/* `arguments` are the launch's, laid out as the kernel gets them. */
struct twin_counts counts_from_totals(const struct legend *legend, const uint64_t *totals,
                                      struct bytes arguments);
struct twin_counts counts_unknown(const char *reason);

#endif
