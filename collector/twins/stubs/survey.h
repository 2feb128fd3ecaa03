/* Goes through a kernel's code once, for all that the stubs must know of it. */
#ifndef ROOF_TWINS_SURVEY_H
#define ROOF_TWINS_SURVEY_H

#include "collector/twins/buffer.h"
#include "collector/twins/reason.h"
#include "collector/twins/sass/operations.h"
#include "roofline/model/ceilings.h"

/* What the cubin says about a kernel. */
struct kernel {
    int capability;
    struct bytes code;
    unsigned registers;
    unsigned argument_bytes;
    bool calls_driver, has_jump_tables;
    /* 32-bit offsets: the starts of its functions, and its tables' targets. */
    struct buffer entrances;
};

struct line {
    instruction word;
    const struct operation *operation;
    size_t target;     /* the line that it names, if any */
    bool is_target;    /* of a branch */
    bool is_enclosed;  /* no stub may come before it */
    bool begins_count; /* of a census */
};

struct survey {
    struct line *lines;
    size_t count;
    bool has_entrances;
    unsigned roles;      /* a bit for each that occurs */
    unsigned late_units; /* those of the effects UNITS that are late on this chip */
    uint64_t uniforms_written;
    uint32_t units[ROOF_WORK_KINDS]; /* the greatest common divisor of the FLOPs of each kind */
    unsigned scoreboard;             /* the one that the stubs can share with the least delay */
};

/* Call survey_free() whatever it returns. */
bool survey_kernel(const struct kernel *kernel, struct survey *survey, struct why *why);
void survey_free(struct survey *survey);

static inline bool survey_has(const struct survey *survey, enum role role)
{
    return survey->roles >> role & 1;
}

static inline bool ends_block(enum role role)
{
    return role == BRANCHES || role == BRANCHES_BY_TABLE || role == RETURNS || role == CALLS_OUT ||
           role == EXITS;
}

#endif
