/* The durations of any number of launches, in constant memory. */
#ifndef ROOF_COLLECTOR_DURATIONS_H
#define ROOF_COLLECTOR_DURATIONS_H

#include <stdbool.h>
#include <stdint.h>

#define DURATION_SAMPLE_SIZE 48

struct durations {
    uint64_t count;
    double sum_ns;
    float sample[DURATION_SAMPLE_SIZE]; /* in rising order: all, or a uniform choice */
};

void durations_add(struct durations *durations, double nanoseconds);
void durations_add_sample_of(struct durations *durations, const struct durations *other);

/* NaN if there are none. */
double durations_median(const struct durations *durations);

/* Whether they differ by more than timing noise and a cold first launch explain. */
bool durations_spread(const struct durations *durations);

#endif
