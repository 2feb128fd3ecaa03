/* What a report or a page tells the user about one line, which may stand for several rows. */
#ifndef ROOF_ANALYSIS_GUIDANCE_H
#define ROOF_ANALYSIS_GUIDANCE_H

#include "roofline/analysis/advice.h"
#include "roofline/analysis/group.h"
#include "roofline/analysis/variant.h"

struct roof_guidance {
    const struct roof_row *lead; /* the part with most to win, which the advice is about */
    struct roof_advice advice;
    struct roof_variant part; /* its name; "" if the line is nothing else */
    char cautions[160];       /* the flags that change how the line is to be read */
    char *command;            /* NULL unless ncu is the next step. The caller frees it. */
};

/* `line` is the group's parts, merged. */
struct roof_guidance roof_guidance_of(const struct roof_row *line, const struct roof_group *group);

/* Its command, or else one for the lead; "" if that has no kernel. The caller frees it. */
char *roof_guidance_any_command(const struct roof_guidance *guidance);

#endif
