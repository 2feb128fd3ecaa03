#include "collector/profile/durations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collector/thresholds.h"

struct bucket {
    uint64_t key : 16, count : 48;
    double sum_ns;
};

/* The exponent and the first 6 bits of a float. */
static unsigned key_of(float nanoseconds)
{
    uint32_t bits;
    memcpy(&bits, &nanoseconds, sizeof bits);
    return bits >> 17;
}

bool durations_add(struct durations *durations, double nanoseconds, uint64_t count)
{
    unsigned key = key_of((float)nanoseconds);
    size_t at = 0, used = durations->bucket_count;
    for (size_t end = used; at < end;) {
        size_t middle = (at + end) / 2;
        *(durations->buckets[middle].key < key ? &at : &end) =
            middle + (durations->buckets[middle].key < key);
    }
    bool is_new = at == used || durations->buckets[at].key != key;
    if (is_new) {
        struct bucket *grown = realloc(durations->buckets, (used + 1) * sizeof *grown);
        if (!grown)
            return false;
        memmove(grown + at + 1, grown + at, (used - at) * sizeof *grown);
        grown[at] = (struct bucket){.key = key};
        durations->buckets = grown;
        durations->bucket_count++;
    }
    durations->buckets[at].count += count;
    durations->buckets[at].sum_ns += (double)count * nanoseconds;
    durations->count += count;
    durations->sum_ns += (double)count * nanoseconds;
    durations->sum_of_squares += (double)count * nanoseconds * nanoseconds;
    double all = (double)durations->count;
    double recent = fmax(RECENT_SHARE * all, fmin(all, FEWEST_RECENT));
    durations->recent_ns += (nanoseconds - durations->recent_ns) * fmin((double)count / recent, 1);
    return is_new;
}

double durations_relative_variance(const struct durations *durations)
{
    double sum = durations->sum_ns;
    return sum > 0 ? (double)durations->count * durations->sum_of_squares / (sum * sum) - 1 : 0;
}

bool durations_within(double one, double other, double ratio)
{
    return one <= ratio * other + NOISE_NS && other <= ratio * one + NOISE_NS;
}

struct band band_at(double nanoseconds)
{
    return (struct band){0, nanoseconds, nanoseconds, nanoseconds, nanoseconds, false};
}

static double mean_of(const struct bucket *bucket)
{
    return bucket->sum_ns / (double)bucket->count;
}

/* The duration of the launch with this many shorter ones. */
static double ranked(const struct bucket *bucket, uint64_t rank)
{
    for (; rank >= bucket->count; bucket++)
        rank -= bucket->count;
    return mean_of(bucket);
}

struct band durations_next_band(const struct durations *durations, size_t *next, bool split)
{
    if (*next >= durations->bucket_count)
        return band_at(NAN);
    const struct bucket *first = &durations->buckets[*next], *last = first;
    uint64_t count = first->count;
    double sum_ns = first->sum_ns;
    while (++*next < durations->bucket_count &&
           (!split || durations_within(mean_of(last), mean_of(last + 1), SPLIT_RATIO))) {
        count += (++last)->count;
        sum_ns += last->sum_ns;
    }
    return (struct band){
        .count = (double)count,
        .mean_ns = sum_ns / (double)count,
        .median_ns = (ranked(first, (count - 1) / 2) + ranked(first, count / 2)) / 2,
        .least_ns = mean_of(first),
        .most_ns = mean_of(last),
        .varies =
            count >= 4 && !durations_within(ranked(first, count / 10),
                                            ranked(first, count - 2 - count / 16), SAME_WORK_RATIO),
    };
}
