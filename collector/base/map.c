#include "collector/base/map.h"

#include <stdlib.h>
#include <string.h>

struct map_slot {
    uint64_t key;
    void *value;
};

uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = hash_add(hash, (unsigned char)*text);
    return hash;
}

static size_t home_of(const struct map *map, uint64_t key)
{
    return hash_add(0, key) & (map->capacity - 1);
}

/* The key's slot, or the empty one that it would take. */
static struct map_slot *find(const struct map *map, uint64_t key)
{
    size_t at = home_of(map, key);
    while (map->slots[at].value && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

void *map_get(const struct map *map, uint64_t key)
{
    return map->count ? find(map, key)->value : NULL;
}

static bool grow(struct map *map)
{
    struct map larger = {.capacity = map->capacity ? 2 * map->capacity : 64, .count = map->count};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value)
            *find(&larger, map->slots[i].key) = map->slots[i];
    }
    free(map->slots);
    *map = larger;
    return true;
}

bool map_put(struct map *map, uint64_t key, void *value)
{
    if (2 * map->count >= map->capacity && !grow(map))
        return false;
    struct map_slot *slot = find(map, key);
    map->count += !slot->value;
    *slot = (struct map_slot){key, value};
    return true;
}

void *map_keep(struct map *map, size_t most, uint64_t key, const void *bytes, size_t size)
{
    void *value = map_get(map, key);
    if (value || map->count >= most || !(value = malloc(size)))
        return value;
    memcpy(value, bytes, size);
    if (map_put(map, key, value))
        return value;
    free(value);
    return NULL;
}

void *map_remove(struct map *map, uint64_t key)
{
    struct map_slot *slot = map->count ? find(map, key) : NULL;
    if (!slot || !slot->value)
        return NULL;
    void *value = slot->value;
    size_t mask = map->capacity - 1, hole = (size_t)(slot - map->slots);
    /* Later entries move back over the hole, unless that would put them before their home. */
    for (size_t at = (hole + 1) & mask; map->slots[at].value; at = (at + 1) & mask) {
        if (((at - home_of(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = NULL;
    map->count--;
    return value;
}

void map_clear(struct map *map, void (*release)(void *value))
{
    for (size_t i = 0; release && i < map->capacity; i++) {
        if (map->slots[i].value)
            release(map->slots[i].value);
    }
    free(map->slots);
    *map = (struct map){0};
}
