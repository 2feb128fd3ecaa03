/* A row's evidence for its cause. */
#ifndef ROOF_COLLECTOR_EVIDENCE_H
#define ROOF_COLLECTOR_EVIDENCE_H

#include "collector/output/rows.h"

/* The parts are those of the row, which has its kernel, GPU and grid already. */
void evidence_fill(struct row *row, struct part *const *parts, size_t count);

#endif
