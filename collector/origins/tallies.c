#include "collector/origins/tallies.h"

#include <pthread.h>

#define MAX_TALLIES 65536

_Atomic uint64_t tallies_clock;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct tally tallies[MAX_TALLIES];
static struct map by_origin, by_cell;

static uint64_t key_of(const void *one, const void *other)
{
    return hash_add(hash_add(0, (uintptr_t)one), (uintptr_t)other);
}

struct tally *tally_of(const struct cell *cell, const struct launch_origin *origin, bool make)
{
    uint64_t key = key_of(cell, origin), cell_key = key_of(cell->group, cell->range);
    pthread_mutex_lock(&lock);
    size_t count = by_origin.count;
    struct tally *tally = map_get(&by_origin, key);
    if (!tally && make && count < MAX_TALLIES && map_put(&by_origin, key, &tallies[count])) {
        tally = &tallies[count];
        *tally = (struct tally){cell, origin, .next = map_get(&by_cell, cell_key)};
        map_put(&by_cell, cell_key, tally);
    }
    pthread_mutex_unlock(&lock);
    return tally;
}

const struct tally *tallies_of_cell(const struct group *group, const struct range *range)
{
    pthread_mutex_lock(&lock);
    const struct tally *first = map_get(&by_cell, key_of(group, range));
    pthread_mutex_unlock(&lock);
    return first;
}

void tallies_restart(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < by_origin.count; i++)
        tallies[i].launches = 0;
    pthread_mutex_unlock(&lock);
}
