/*
 * The order of the program's launches, learnt so that their origins can be told without a look.
 * A point on the track stands for the origins of a thread's latest launches, shapes left out. Its
 * turns say, for each launch that has come next, what its origin was and which point that leads to.
 * Safe from any thread.
 */
#ifndef ROOF_COLLECTOR_TRACK_H
#define ROOF_COLLECTOR_TRACK_H

#include "collector/origins/tallies.h"

#define TRACK_MEMORY 16

struct point {
    /* The turn that was last taken here, unless a glance is needed to choose. */
    _Atomic(const struct shortcut *) shortcut;
    uint32_t latest[TRACK_MEMORY]; /* hashes, the newest first */
};

struct shortcut {
    struct tally *tally; /* whose cell is the one that it holds for */
    struct point *to;
};

/* What a cheap look at a thread's stack shows. It tells turns apart that have the same launch. */
typedef const struct launch_origin *glance;

struct forecast {
    enum {
        NOTHING_KNOWN,
        NEEDS_GLANCE,
        LIKELY, /* the kernel is the usual one, but perhaps the shapes are not, and are left out */
        INFERRED, /* the arguments are new, as this kernel's have been before */
        SEEN,
    } certainty;
    const struct launch_origin *origin;
    glance glance;
    struct point *to;
};

/* Where a thread is before its first launch; and where one is whose past is not known. */
struct point *track_start(void);
struct point *track_nowhere(void);

/* For a launch in this cell that comes after `from`. `seen` is NULL if there was no glance. */
struct forecast track_foresee(struct point *from, const struct cell *cell, glance seen);

/* Returns the point that the launch leads to. A complete origin replaces one that was not. */
struct point *track_learn(struct point *from, const struct cell *cell, glance seen,
                          const struct launch_origin *origin, bool is_complete);

/*
 * For a launch between lessons. Libraries leave stale bytes in their arguments, and a lesson
 * changes those. So the first launch that takes a turn after it is the same work, even in another
 * group.
 */
void track_carry_over(struct point *from, const struct cell *cell);

/* Sets the shortcut of `from`. */
void track_cut_short(struct point *from, struct tally *tally, struct point *to);

unsigned track_length(void);

#endif
