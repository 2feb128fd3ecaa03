/* The durations of any number of launches, as a histogram with buckets of about 1 %. */
#ifndef ROOF_COLLECTOR_DURATIONS_H
#define ROOF_COLLECTOR_DURATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeros is an empty one. */
struct durations {
    uint64_t count;
    double sum_ns, sum_of_squares;
    double recent_ns;       /* a moving mean */
    struct bucket *buckets; /* those that are not empty, the shortest first */
    size_t bucket_count;
};

/* Adds this many launches of one duration. Returns whether no earlier one took as long. */
bool durations_add(struct durations *durations, double nanoseconds, uint64_t count);

/* Their variance over the square of their mean; 0 if there are none. */
double durations_relative_variance(const struct durations *durations);

/* Launches whose durations lie together. The times are NaN where they are unknown. */
struct band {
    double count, mean_ns, median_ns, least_ns, most_ns;
    bool varies; /* by more than timing noise and a cold first launch explain */
};

/* For one duration. */
struct band band_at(double nanoseconds);

/*
 * The band that starts at bucket `*next`, which moves on to the following one. With `split`, a band
 * ends at a wide gap. Its count is 0 after the last.
 */
struct band durations_next_band(const struct durations *durations, size_t *next, bool split);

/* Whether neither is longer than the other by more than this ratio and the noise. False for NaN. */
bool durations_within(double one, double other, double ratio);

#endif
