/*
 * A window is the launches that are counted with one recipe, until their counts are read. The gate
 * must be closed. A function that returns false leaves the failed call for failure_take().
 */
#ifndef ROOF_COLLECTOR_WINDOW_H
#define ROOF_COLLECTOR_WINDOW_H

#include "collector/base/libraries.h"
#include "collector/sources/readings.h"

#define MAX_WINDOW 128

struct window {
    struct readings readings;
    void *counters;    /* the back end's */
    CUcontext context; /* whose counters are held, also between windows; else NULL */

    const struct recipe *recipe; /* NULL while closed */
    bool seeks_cause;            /* so nothing else is to suffer from its failure */
    enum window_style style;
    size_t capacity, count;
    struct sample *samples[MAX_WINDOW];
    /* A recipe of several hardware passes takes as many launches of one group. */
    const struct group *bound;
    unsigned bound_launches;
    double opened_at;

    /* Windows shrink until a launch that makes no range, or two, is found. */
    size_t limit, good_in_a_row;
    /* How many gave counts and how many none: of hardware passes, and of those that patch code. */
    unsigned believed[2], empty[2];
};

/* The window must be closed. */
bool window_open(struct window *window, CUcontext context, const struct recipe *recipe,
                 enum window_style style, size_t capacity);

/* After each counted launch. Returns the sample that will get the counts, once there is one. */
struct sample *window_expect(struct window *window, const struct cell *cell, unsigned roles,
                             enum quality quality);
bool window_full(const struct window *window);

/* Reads the counts into their samples. */
bool window_close(struct window *window);

/* Drops an open window unread, and gives the counters back, unless their context is gone. */
void window_release(struct window *window, bool context_has_ended);

/* Whether one kind of pass has given nothing, in this many windows. */
bool window_silent(const struct window *window, unsigned attempts);

#endif
