/* A diagnosis: the causes found on a machine, each with its evidence and fix. */
#ifndef ROOF_DIAGNOSIS_CAUSES_H
#define ROOF_DIAGNOSIS_CAUSES_H

#include <stdbool.h>
#include <stdio.h>

#include "roofline/diagnosis/machine.h"

#define ROOF_MAX_CAUSES 12
#define ROOF_MAX_FIX_LINES 32
#define ROOF_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

/* Every text is valid UTF-8 without control characters. */
struct roof_cause {
    const char *id;
    int status; /* ROOF_EXIT_DENIED or ROOF_EXIT_UNAVAILABLE */
    char *evidence;
    char *fix[ROOF_MAX_FIX_LINES]; /* shell commands, and comments that start with "# " */
    size_t fix_count;
};

/* Set the first four fields and leave the rest zero. */
struct roof_diagnosis {
    const struct roof_machine *machine;
    const char *command; /* what to put after sudo for one privileged run; may be NULL */
    const char *subject; /* goes in front of the evidence, as "GPU 1: "; may be NULL */
    bool brief;          /* leave out the alternatives that few people need */

    struct roof_cause causes[ROOF_MAX_CAUSES]; /* the one to mend first is at the front */
    size_t count;
    const char *hint;        /* NULL, or what may be wrong where the files can't tell */
    struct roof_cause *open; /* the one that takes fix lines */
};

/* Starts a cause. One that is already listed is dropped, with its fix. `id` is not copied. */
void roof_cause_add(struct roof_diagnosis *diagnosis, const char *id, int status,
                    const char *evidence, ...) ROOF_PRINTF(4);

/* Add a comment, or a command, to the fix of the latest cause. */
void roof_fix_say(struct roof_diagnosis *diagnosis, const char *format, ...) ROOF_PRINTF(2);
void roof_fix_run(struct roof_diagnosis *diagnosis, const char *format, ...) ROOF_PRINTF(2);

/* Whether the cause's id is one of `ids`, where each stands between spaces. */
bool roof_cause_among(const struct roof_cause *cause, const char *ids);

void roof_cause_print_fix(const struct roof_cause *cause, FILE *out);

void roof_diagnosis_free(struct roof_diagnosis *diagnosis);

#endif
