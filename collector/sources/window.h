/* The launches that are counted with one recipe, until their counts are read and believed. */
#ifndef ROOF_COLLECTOR_WINDOW_H
#define ROOF_COLLECTOR_WINDOW_H

#include "collector/base/libraries.h"
#include "collector/profile/tally.h"

#define MAX_WINDOW 1024

struct window_record {
    unsigned believed, empty;
};

/* A function that returns false leaves the failed call for failure_take(). */
struct window {
    const struct plan *plan;
    void *counters;
    CUcontext context; /* whose counters are held, also between windows; else NULL */

    const struct recipe *recipe; /* NULL while closed */
    enum window_style style;
    size_t capacity, count;
    struct sample {
        struct group *group;
        enum quality quality;
    } samples[MAX_WINDOW];
    /* A recipe of several hardware passes takes as many launches of one group. */
    struct group *bound;
    unsigned bound_launches;
    double opened_at;

    /* Windows shrink until a launch that makes no range, or two, is found. */
    size_t limit, good_in_a_row;
    struct window_record records[2]; /* for hardware passes, and those that patch code */
};

/* Whether a launch of this group can join the open window. */
bool window_admits(const struct window *window, CUcontext context, const struct recipe *recipe,
                   enum window_style style);

/* The window must be closed. */
bool window_open(struct window *window, CUcontext context, const struct recipe *recipe,
                 enum window_style style, size_t capacity);

/* Around the launch that is counted, on one thread. Only a begin that succeeded has an end. */
bool window_begin(struct window *window);
bool window_end(struct window *window);

/* Announces one range, in the order in which the ranges are made. */
void window_expect(struct window *window, struct group *group, enum quality quality);
/* A group that fails to give counts again and again is left alone. */
void window_note_failure(struct group *group);
bool window_full(const struct window *window);

/* Reads the counts into the groups' tallies. */
bool window_close(struct window *window);
/* The same for a window whose launches, not the counters, are to blame if it gives nothing. */
bool window_close_trial(struct window *window, bool *gave_counts);

/* Drops an open window unread, and gives the counters back. */
void window_release(struct window *window);

/* How many windows have given counts. */
unsigned window_believed(const struct window *window);

/* Whether one kind of pass has given nothing, in this many windows. */
bool window_silent(const struct window *window, unsigned attempts);

#endif
