/* The counts of single launches, each with its source and with what tells its launch's duration. */
#ifndef ROOF_COLLECTOR_SAMPLES_H
#define ROOF_COLLECTOR_SAMPLES_H

#include "collector/profile/group.h"
#include "roofline/model/metrics.h"

#define ROLES (ROLE_FOOTPRINT + 1)

static inline unsigned role_bit(enum role role)
{
    return 1U << role;
}

/* A role's quantities are measured together. */
enum role quantity_role(int quantity);
/* Those from here on are not asked for. */
int quantity_count(void);

enum roof_combination quantity_combination(int quantity);

/* How a launch was measured. Where there are better samples, worse ones are not used. */
enum quality {
    QUALITY_REPLAYED,
    QUALITY_COLD, /* in place, but with the caches as something else left them */
    QUALITY_WARM,
};

struct sample {
    struct sample *next, *next_in_family, *next_followed;
    const struct cell *cell;
    uint64_t launch; /* of its group, from 1 */
    unsigned roles;  /* that it has, or that it is to have while it is not read */
    enum quality quality;
    bool is_read, is_placed, by_twin;
    bool among_jumps; /* so the launches around it do not tell its duration */

    /* Its own duration, unless counting slowed it; then those of the uncounted launches around it.
     * NaN where there is none. */
    double own_ns, before_ns, after_ns;
    double slowdown;   /* If not 0, `own_ns` is a twin's, and up to this many times too long. */
    double twin_bytes; /* that a twin wrote for its own counts */
    double later_sum_ns, later_count;
    struct history *history;

    double values[]; /* one for each quantity */
};

/* For the cell's latest launch. NULL on failure. */
struct sample *sample_add(const struct cell *cell, unsigned roles, enum quality quality);
/* Once the durations of all earlier launches are in, and of no later one. */
void sample_place(struct sample *sample);
/* With no roles, the launch gave nothing. */
void sample_fill(struct sample *sample, unsigned roles, const double *values);
/* It places the sample, if that is still to be done. */
void sample_set_duration(struct sample *sample, double nanoseconds);
/* Another launch has been timed. */
void samples_follow(struct history *history, double nanoseconds);

/* What its launch would have taken uncounted; NaN if that can't be told. */
double sample_duration(const struct sample *sample);
/* Whether that is only the time that its twin took. */
bool sample_has_time_of_twin(const struct sample *sample);
/* Whether that is only the mean of launches whose durations jump about. */
bool sample_is_loose(const struct sample *sample);

#endif
