#include "tests/unit/made_up.h"

#include <stdlib.h>

#include "collector/profile/profile.h"
#include "tests/unit/unit.h"

struct made_up *made_up;

static bool is_address(uint64_t word)
{
    return word >> 32 == DEVICE_MEMORY >> 32;
}

static bool is_in_heap(uint64_t word)
{
    return word >= HEAP_START && word < HEAP_END;
}

/* A profile is never freed, so the earlier ones stay within reach. */
void made_up_reset(void)
{
    struct made_up *earlier = made_up;
    made_up = calloc(1, sizeof *made_up);
    if (!made_up)
        abort();
    made_up->earlier = earlier;
    made_up->profile.is_address = is_address;
    made_up->profile.is_in_heap = is_in_heap;
}

struct group *made_up_group(size_t kernel, uint32_t blocks, uint64_t argument)
{
    static struct arguments arguments = {.count = 1};
    arguments.words[0] = argument;
    struct geometry geometry = {.grid = {blocks, 1, 1}, .block = {256, 1, 1}};
    return grouping_find(&made_up->profile, &made_up->kernels[kernel], &geometry, &arguments);
}

static struct cell *launch(struct group *group, enum timing timing)
{
    struct cell *cell = grouping_cell(&made_up->profile, group, NULL, NULL);
    profile_note_return(&made_up->profile, group);
    profile_add_launch(&made_up->profile, cell, timing, false);
    return cell;
}

void made_up_time(struct group *group, double nanoseconds, int launches)
{
    for (int i = 0; i < launches; i++)
        profile_add_duration(&made_up->profile, launch(group, TIMING_ASKED), nanoseconds);
}

struct sample *made_up_count(struct group *group, enum role role, enum quality quality,
                             double own_ns, double value)
{
    double values[QUANTITIES];
    for (int quantity = 0; quantity < QUANTITIES; quantity++)
        values[quantity] = value;
    struct sample *sample = sample_add(launch(group, TIMING_SPOILT), role_bit(role), quality);
    sample_set_duration(sample, own_ns);
    sample_fill(sample, role_bit(role), values);
    return sample;
}
