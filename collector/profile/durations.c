#include "collector/profile/durations.h"

#include <math.h>
#include <stddef.h>

#include "collector/base/map.h"

#define SPREAD_RATIO 1.3
#define SPREAD_NS 4000

static size_t sample_size(const struct durations *durations)
{
    return durations->count < DURATION_SAMPLE_SIZE ? durations->count : DURATION_SAMPLE_SIZE;
}

void durations_add(struct durations *durations, double nanoseconds)
{
    uint64_t seen = durations->count++;
    durations->sum_ns += nanoseconds;
    uint64_t at = seen < DURATION_SAMPLE_SIZE ? seen : hash_add(1, seen) % (seen + 1);
    if (at >= DURATION_SAMPLE_SIZE)
        return;
    float *sample = durations->sample, value = (float)nanoseconds;
    for (; at > 0 && sample[at - 1] > value; at--)
        sample[at] = sample[at - 1];
    for (; at + 1 < sample_size(durations) && sample[at + 1] < value; at++)
        sample[at] = sample[at + 1];
    sample[at] = value;
}

void durations_add_sample_of(struct durations *durations, const struct durations *other)
{
    for (size_t i = 0; i < sample_size(other); i++)
        durations_add(durations, other->sample[i]);
}

double durations_median(const struct durations *durations)
{
    const float *sorted = durations->sample;
    size_t count = sample_size(durations);
    return count ? ((double)sorted[(count - 1) / 2] + sorted[count / 2]) / 2 : NAN;
}

bool durations_spread(const struct durations *durations)
{
    const float *sorted = durations->sample;
    size_t count = sample_size(durations);
    if (count < 4)
        return false;
    double low = sorted[count / 10], high = sorted[count - 2 - count / 16];
    return high > SPREAD_RATIO * low && high - low > SPREAD_NS;
}
