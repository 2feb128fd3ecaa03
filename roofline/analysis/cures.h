/* For each finding, one sentence: the measured figure, and the change to make. */
#ifndef ROOF_ANALYSIS_CURES_H
#define ROOF_ANALYSIS_CURES_H

#include "roofline/analysis/advice.h"
#include "roofline/model/cause.h"

/* Not for the findings that name no fault, ROOF_FOUND_NOTHING and ROOF_FOUND_ROOF. */
struct roof_advice roof_cure(const struct roof_row *row, enum roof_finding finding);

#endif
