/*
 * A group's key is its function, geometry and arguments, with addresses masked. Some arguments
 * never repeat: random-number offsets, step counters, the length of a growing cache. So each 32-bit
 * word has a history. One that has taken many values keeps only its leading bits, which makes
 * groups of similar launches that do repeat. One that takes many values even so is noise, and is
 * left out.
 */
#include "collector/profile/grouping.h"

#include <stdlib.h>
#include <string.h>

enum precision {
    EXACT,
    ROUNDED,
    IGNORED,
};

struct word_history {
    uint64_t values_seen; /* one bit for each value's hash */
    enum precision precision;
};

enum {
    GRID_WORDS = 3,
    GEOMETRY_WORDS = sizeof(struct geometry) / sizeof(uint32_t),
    ROUNDED_BITS = 4,
    /* Bits of 64 that are set after about 30 different values, and after about 130. */
    MANY_EXACT_VALUES = 24,
    MANY_ROUNDED_VALUES = 56,
    ANY_ADDRESS = 0x0add7e55,
    SMALLEST_HEAP_ADDRESS = 1 << 23,
};

struct words {
    size_t count;
    uint32_t at[GEOMETRY_WORDS + MAX_ARGUMENT_BYTES / sizeof(uint32_t)];
};

static uint32_t leading_bits(uint32_t word, int bits)
{
    int dropped = word ? 32 - __builtin_clz(word) - bits : 0;
    return dropped > 0 ? word >> dropped << dropped : word;
}

static uint32_t reduced(uint32_t word, enum precision precision)
{
    return precision == EXACT ? word : precision == ROUNDED ? leading_bits(word, ROUNDED_BITS) : 0;
}

/*
 * A program that is not position-independent, as many a Python is, has its heap among the 32-bit
 * numbers, and libraries leave stale pointers to it in their structs. Sizes that large are round.
 */
static bool is_address(const struct grouping *grouping, const struct function *function,
                       uint64_t word)
{
    if (word >> 32)
        return grouping->is_address(word);
    return word >= SMALLEST_HEAP_ADDRESS && function->from_library && word % 4096 && word % 10000 &&
           grouping->is_in_heap(word);
}

static void mask_addresses(const struct grouping *grouping, const struct function *function,
                           struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++) {
        if (is_address(grouping, function, arguments->words[i]))
            arguments->words[i] = ANY_ADDRESS;
    }
}

static uint64_t exact_key(const struct function *function, const struct geometry *geometry,
                          const struct arguments *arguments)
{
    uint64_t key = hash_add((uintptr_t)function, geometry->shared_bytes);
    for (int axis = 0; axis < 3; axis++)
        key = hash_add(key, (uint64_t)geometry->grid[axis] << 32 | geometry->block[axis]);
    for (size_t i = 0; i < arguments->count; i++)
        key = hash_add(key, arguments->words[i]);
    return key;
}

static void list_words(const struct geometry *geometry, const struct arguments *arguments,
                       struct words *words)
{
    words->count = GEOMETRY_WORDS + 2 * arguments->count;
    memcpy(words->at, geometry, sizeof *geometry);
    memcpy(words->at + GEOMETRY_WORDS, arguments->words, arguments->count * sizeof(uint64_t));
}

static uint64_t coarse_key(const struct function *function, const struct words *words)
{
    uint64_t key = hash_add(1, (uintptr_t)function);
    for (size_t i = 0; i < words->count; i++) {
        enum precision precision =
            i < function->history_count ? function->history[i].precision : EXACT;
        key = hash_add(key, reduced(words->at[i], precision));
    }
    return key;
}

/* The last resort: one group for each power of two of the number of threads. */
static uint64_t overflow_key(const struct function *function, const struct geometry *geometry)
{
    uint64_t threads = 1;
    for (int axis = 0; axis < 3; axis++)
        threads *= (uint64_t)geometry->grid[axis] * geometry->block[axis];
    return hash_add(hash_add(2, (uintptr_t)function), (uint64_t)__builtin_clzll(threads | 1));
}

/* Notes the words of a launch that fits no group. Returns whether one of them lost precision. */
static bool learn(struct function *function, const struct words *words)
{
    if (function->history_count < words->count) {
        struct word_history *history = realloc(function->history, words->count * sizeof *history);
        if (!history)
            return false;
        memset(history + function->history_count, 0,
               (words->count - function->history_count) * sizeof *history);
        function->history = history;
        function->history_count = words->count;
    }
    bool changed = false;
    for (size_t i = 0; i < words->count; i++) {
        struct word_history *word = &function->history[i];
        word->values_seen |= 1ULL << hash_add(0, reduced(words->at[i], word->precision)) % 64;
        int seen = __builtin_popcountll(word->values_seen);
        if ((word->precision == EXACT && seen >= MANY_EXACT_VALUES) ||
            (word->precision == ROUNDED && seen >= MANY_ROUNDED_VALUES && i >= GEOMETRY_WORDS)) {
            *word = (struct word_history){.precision = word->precision + 1};
            changed = true;
        }
    }
    function->coarsened |= changed;
    return changed;
}

static struct group *add_group(struct grouping *grouping, struct function *function,
                               const struct geometry *geometry, uint64_t key, uint64_t exact)
{
    struct group *group = malloc(sizeof *group);
    if (!group || !map_put(&grouping->groups_by_key, key, group)) {
        free(group);
        return NULL;
    }
    *group = (struct group){
        .next = grouping->groups,
        .next_of_function = function->groups,
        .function = function,
        .geometry = *geometry,
        .exact_key = exact,
    };
    grouping->groups = function->groups = group;
    grouping->group_count++;
    function->group_count++;
    return group;
}

static struct group *find_similar(struct grouping *grouping, struct function *function,
                                  const struct geometry *geometry,
                                  const struct arguments *arguments, uint64_t exact)
{
    struct words words;
    list_words(geometry, arguments, &words);
    uint64_t key = function->coarsened ? coarse_key(function, &words) : exact;
    struct group *group = map_get(&grouping->groups_by_key, key);
    if (group)
        return group;
    if (function->group_count >= MAX_GROUPS_OF_FUNCTION || grouping->group_count >= MAX_GROUPS)
        key = overflow_key(function, geometry);
    else if (function->groups && learn(function, &words))
        key = coarse_key(function, &words);
    group = map_get(&grouping->groups_by_key, key);
    return group ? group : add_group(grouping, function, geometry, key, exact);
}

static struct group *find_masked(struct grouping *grouping, struct function *function,
                                 const struct geometry *geometry, const struct arguments *arguments)
{
    uint64_t exact = exact_key(function, geometry, arguments);
    struct group *group = map_get(&grouping->groups_by_key, exact);
    if (group)
        return group;
    group = find_similar(grouping, function, geometry, arguments, exact);
    if (group && group->exact_key != exact) {
        group->mixed = true;
        group->mixed_grids |=
            memcmp(&group->geometry, geometry, GRID_WORDS * sizeof(uint32_t)) != 0;
    }
    return group;
}

struct group *grouping_find(struct grouping *grouping, struct function *function,
                            const struct geometry *geometry, struct arguments *arguments)
{
    uint64_t key = exact_key(function, geometry, arguments);
    struct recent_launch *recent = &grouping->recent[key % RECENT_LAUNCHES];
    if (recent->key != key || !recent->group) {
        mask_addresses(grouping, function, arguments);
        *recent = (struct recent_launch){key, find_masked(grouping, function, geometry, arguments)};
    }
    return recent->group;
}

static uint64_t cell_key(const struct group *group, const struct range *range)
{
    return hash_add(hash_add(0, (uintptr_t)group), (uintptr_t)range);
}

struct cell *grouping_cell(struct grouping *grouping, struct group *group, struct range *range,
                           struct range *overflow)
{
    if (group->latest_cell && group->latest_cell->range == range)
        return group->latest_cell;
    struct cell *cell = map_get(&grouping->cells_by_key, cell_key(group, range));
    if (!cell && grouping->cells_by_key.count >= MAX_CELLS) {
        range = overflow;
        cell = map_get(&grouping->cells_by_key, cell_key(group, range));
    }
    if (!cell) {
        cell = malloc(sizeof *cell);
        if (!cell || !map_put(&grouping->cells_by_key, cell_key(group, range), cell)) {
            free(cell);
            return NULL;
        }
        *cell = (struct cell){.next = group->cells, .group = group, .range = range};
        group->cells = cell;
    }
    group->latest_cell = cell;
    return cell;
}
