/* Whether a loaded twin can stand in for its kernel. */
#ifndef ROOF_TWINS_FIT_H
#define ROOF_TWINS_FIT_H

#include "collector/twins/twins.h"

struct pair {
    CUfunction original, twin;
    bool has_more_registers;
};

/* The driver must see the same needs in both, or the twin was made from other code. */
bool pair_is_alike(const struct pair *pair, struct why *why);

/* First gives the twin the attributes that the program has set by now. */
bool pair_fits(const struct pair *pair, const struct twin_launch *launch, struct why *why);

#endif
