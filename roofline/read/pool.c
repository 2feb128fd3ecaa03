#include "roofline/read/pool.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/support/memory.h"

struct roof_pool_slot {
    uint64_t hash;
    char *text;
};

/* Texts share blocks, because freeing millions of them one by one is slow. */
#define BLOCK_SIZE (1 << 16)

struct roof_pool_block {
    struct roof_pool_block *earlier;
    size_t used;
    alignas(max_align_t) char bytes[];
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static uint64_t hash_text(const char *text)
{
    uint64_t hash = 0, word, rest = 0;
    size_t left = strlen(text);
    for (; left >= sizeof word; left -= sizeof word, text += sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = mix(hash, word);
    }
    memcpy(&rest, text, left);
    return mix(hash, rest);
}

/* The slot that holds `text`, or the free one where it belongs. */
static struct roof_pool_slot *find_slot(const struct roof_pool *pool, uint64_t hash,
                                        const char *text)
{
    for (size_t i = hash;; i++) {
        struct roof_pool_slot *slot = &pool->slots[i & (pool->capacity - 1)];
        if (!slot->text || (slot->hash == hash && strcmp(slot->text, text) == 0))
            return slot;
    }
}

static void grow(struct roof_pool *pool)
{
    struct roof_pool old = *pool;
    pool->capacity = old.capacity ? 2 * old.capacity : 64;
    pool->slots = roof_array(pool->capacity, sizeof *pool->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].text)
            *find_slot(pool, old.slots[i].hash, old.slots[i].text) = old.slots[i];
    }
    free(old.slots);
}

static void *copy_in(struct roof_pool *pool, const void *data, size_t size)
{
    if (!pool->block || pool->block->used + size > BLOCK_SIZE) {
        struct roof_pool_block *block =
            roof_allocated(malloc(sizeof *block + (size > BLOCK_SIZE ? size : BLOCK_SIZE)));
        *block = (struct roof_pool_block){.earlier = pool->block};
        pool->block = block;
    }
    void *copy = memcpy(pool->block->bytes + pool->block->used, data, size);
    pool->block->used += size;
    return copy;
}

const void *roof_pool_copy(struct roof_pool *pool, const void *data, size_t size)
{
    if (pool->block)
        pool->block->used += -pool->block->used % alignof(max_align_t);
    return copy_in(pool, data, size);
}

const char *roof_pool_add(struct roof_pool *pool, const char *text)
{
    if (2 * pool->count >= pool->capacity)
        grow(pool);
    uint64_t hash = hash_text(text);
    struct roof_pool_slot *slot = find_slot(pool, hash, text);
    if (!slot->text) {
        *slot = (struct roof_pool_slot){hash, copy_in(pool, text, strlen(text) + 1)};
        pool->count++;
    }
    return slot->text;
}

const char *roof_pool_take(struct roof_pool *pool, char *text)
{
    const char *kept = roof_pool_add(pool, text);
    free(text);
    return kept;
}

void roof_pool_free(struct roof_pool *pool)
{
    for (struct roof_pool_block *earlier; pool->block; pool->block = earlier) {
        earlier = pool->block->earlier;
        free(pool->block);
    }
    free(pool->slots);
    *pool = (struct roof_pool){0};
}
