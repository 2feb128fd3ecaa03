/*
 * The program's repeating step: which launches belong to it, and how long it takes by the host's
 * clock. A launch is only logged. The log is read when it is full and when rows are made.
 */
#ifndef ROOF_COLLECTOR_STEPS_H
#define ROOF_COLLECTOR_STEPS_H

#include "collector/profile/loops.h"

#define LOGGED_LAUNCHES 131072
#define KEPT_STEPS 256
/* The loop with the most launches, and the latest other one, which may overtake it. */
#define LOOPS 2

struct profile;

struct loop {
    struct rhythm rhythm;
    bool has_warmed_up;
    uint64_t steps, launches;
    struct step {
        uint32_t microseconds;
        enum slowing slowing;
    } latest[KEPT_STEPS]; /* at their number modulo KEPT_STEPS */
};

struct steps {
    struct logged_launch *log;
    size_t logged;
    struct loop loops[LOOPS]; /* in the launches that have left the log */
};

struct steady_state {
    uint64_t steps;     /* 0 if the program has none */
    double host_ns;     /* of one. NaN if counting slowed nearly all. */
    double watching_ns; /* the most of that which may be due to roof's watching */
};

void steps_add_launch(struct profile *profile, struct cell *cell, enum slowing slowing);
/* For the latest launch. */
void steps_note_watching(struct steps *steps);

/* Also sets each cell's `steady_launches`. */
struct steady_state steps_take(struct profile *profile);

/* The cells must be emptied too. */
void steps_restart(struct steps *steps);

#endif
