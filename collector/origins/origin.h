/* Where in the program a launch comes from. Safe from any thread. */
#ifndef ROOF_COLLECTOR_ORIGIN_H
#define ROOF_COLLECTOR_ORIGIN_H

#include <stdbool.h>
#include <stddef.h>

#define MAX_ORIGIN_TEXT 256

/*
 * What is not known is NULL. Texts and origins are kept once, for as long as the process lives, so
 * they are compared by their addresses.
 */
struct launch_origin {
    const char *operation, *shapes, *module, *phase, *line;
    const struct call_stack *calls; /* of compiled code, whose names are looked up later */
};

extern const char PHASE_FORWARD[], PHASE_BACKWARD[], PHASE_OPTIMIZER[];
extern const struct launch_origin NO_ORIGIN;

/* The kept copy. Once their room is used up, new ones are NULL, and NO_ORIGIN. */
const char *origin_text(const char *text);
const struct launch_origin *origin_keep(struct launch_origin origin);

/* What the two agree on. */
const struct launch_origin *origin_common(const struct launch_origin *one,
                                          const struct launch_origin *other);
const struct launch_origin *origin_without_shapes(const struct launch_origin *origin);

/* Files under the folder that is current now are named from there, and others by their last part.
 */
void origin_remember_folder(void);
const char *origin_line(const char *file, int number);

#endif
