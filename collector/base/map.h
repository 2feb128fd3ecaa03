/* A hash map from 64-bit keys to pointers that are not NULL. All zeros is an empty map. */
#ifndef ROOF_COLLECTOR_MAP_H
#define ROOF_COLLECTOR_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map {
    struct map_slot *slots;
    size_t capacity, count;
};

void *map_get(const struct map *map, uint64_t key);
/* Adds or replaces. False if memory runs out. */
bool map_put(struct map *map, uint64_t key, void *value);
/* The key's value, which is a copy of `bytes` on the heap if the key is new. NULL if it is new and
 * the map has `most` keys, or memory runs out. */
void *map_keep(struct map *map, size_t most, uint64_t key, const void *bytes, size_t size);
/* Returns what was there. */
void *map_remove(struct map *map, uint64_t key);
/* Hands each value to `release`, unless that is NULL. */
void map_clear(struct map *map, void (*release)(void *value));

/* A key for several values is made by folding them into a hash. At 64 bits, collisions are not
 * provided for. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    hash = ((hash << 23 | hash >> 41) ^ value ^ 0x5851f42d4c957f2dU) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

uint64_t hash_text(uint64_t hash, const char *text);

#endif
