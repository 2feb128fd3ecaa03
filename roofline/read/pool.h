/* Keeps one copy of each text: long kernel names repeat in many rows. */
#ifndef ROOF_READ_POOL_H
#define ROOF_READ_POOL_H

#include <stddef.h>

/* Start from all zeros. */
struct roof_pool {
    struct roof_pool_slot *slots;
    size_t count, capacity;
    struct roof_pool_block *block;
};

/* The pool's copy, which lives until roof_pool_free(). */
const char *roof_pool_add(struct roof_pool *pool, const char *text);

/* The same, and frees `text`. */
const char *roof_pool_take(struct roof_pool *pool, char *text);

/* A copy of a structure or an array, which lives as long. */
const void *roof_pool_copy(struct roof_pool *pool, const void *data, size_t size);

void roof_pool_free(struct roof_pool *pool);

#endif
