/* One plain line on what a row shows. It names a cause only where the row singles one out. */
#ifndef ROOF_ANALYSIS_ADVICE_H
#define ROOF_ANALYSIS_ADVICE_H

#include "roofline/model/row.h"

struct roof_advice {
    char text[192];
    bool needs_ncu; /* the cause is open, and the kernel is one that the user can change */
};

struct roof_advice roof_advise(const struct roof_row *row);

__attribute__((format(printf, 1, 2))) struct roof_advice roof_advice_say(const char *format, ...);

#endif
