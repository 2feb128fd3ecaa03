#include "collector/program/captured_ranges.h"

#include <pthread.h>

#include "collector/base/map.h"

/* A node's entry is needed only until its graph is instantiated, and goes with its generation. */
#define GENERATION_SIZE 65536

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map young, old; /* to a range's address, with `selected` in its lowest bit */

void captured_ranges_note(uint64_t node_id, struct position position)
{
    if (!position.range || !node_id)
        return;
    pthread_mutex_lock(&lock);
    if (young.count >= GENERATION_SIZE) {
        map_clear(&old, NULL);
        old = young;
        young = (struct map){0};
    }
    map_put(&young, node_id, (char *)position.range + position.selected);
    pthread_mutex_unlock(&lock);
}

struct position captured_ranges_of(uint64_t node_id)
{
    pthread_mutex_lock(&lock);
    void *found = map_get(&young, node_id);
    uintptr_t packed = (uintptr_t)(found ? found : map_get(&old, node_id));
    pthread_mutex_unlock(&lock);
    return (struct position){(struct range *)(packed - packed % 2), packed % 2};
}
