/* What some flags mean for the reader. A report or a chart says each once. */
#ifndef ROOF_ANALYSIS_CAVEATS_H
#define ROOF_ANALYSIS_CAVEATS_H

#include "roofline/model/row.h"

enum roof_caveat {
    ROOF_CAVEAT_FOOTPRINT,
    ROOF_CAVEAT_TWIN_TIME,
    ROOF_CAVEAT_GUESSED,
    ROOF_CAVEAT_CHANGED,
    ROOF_CAVEAT_NO_MEMORY,
    ROOF_CAVEATS
};

extern const struct roof_caveat_text {
    const char *flag, *text;
} roof_caveats[ROOF_CAVEATS];

/* A bit for each that applies. */
unsigned roof_caveats_of(const struct roof_row *row);

/* Whether both rows have DRAM bytes, and only one's are a footprint. */
bool roof_bytes_differ_in_kind(const struct roof_row *a, const struct roof_row *b);
#define ROOF_BYTES_DIFFER_IN_KIND                                                                  \
    "one run has the footprint where the other has DRAM counts, so their bytes and intensity are " \
    "not comparable."

#endif
