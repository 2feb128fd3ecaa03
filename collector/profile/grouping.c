/*
 * A group's key is its kernel, geometry and arguments, with addresses masked. Some arguments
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
static bool is_address(const struct profile *profile, const struct family *family, uint64_t word)
{
    if (word >> 32)
        return profile->is_address(word);
    return word >= SMALLEST_HEAP_ADDRESS && family->kernel->from_library && word % 4096 &&
           word % 10000 && profile->is_in_heap(word);
}

static void mask_addresses(const struct profile *profile, const struct family *family,
                           struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++) {
        if (is_address(profile, family, arguments->words[i]))
            arguments->words[i] = ANY_ADDRESS;
    }
}

static uint64_t geometry_key(const struct family *family, const struct geometry *geometry)
{
    uint64_t key = hash_add((uintptr_t)family + geometry->sm_count,
                            (uint64_t)geometry->attributes << 32 | geometry->shared_bytes);
    for (int axis = 0; axis < 3; axis++)
        key = hash_add(key, (uint64_t)geometry->grid[axis] << 32 | geometry->block[axis]);
    return key;
}

static uint64_t exact_key(const struct family *family, const struct geometry *geometry,
                          const struct arguments *arguments)
{
    uint64_t key = geometry_key(family, geometry);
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

static uint64_t coarse_key(const struct family *family, const struct words *words)
{
    uint64_t key = hash_add(1, (uintptr_t)family);
    for (size_t i = 0; i < words->count; i++) {
        enum precision precision = i < family->word_count ? family->words[i].precision : EXACT;
        key = hash_add(key, reduced(words->at[i], precision));
    }
    return key;
}

/* The last resort: one group for each power of two of the number of threads. */
static uint64_t overflow_key(const struct family *family, const struct geometry *geometry)
{
    uint64_t threads = 1;
    for (int axis = 0; axis < 3; axis++)
        threads *= (uint64_t)geometry->grid[axis] * geometry->block[axis];
    return hash_add(hash_add(2, (uintptr_t)family), (uint64_t)__builtin_clzll(threads | 1));
}

/* Notes the words of a launch that fits no group. Returns whether one of them lost precision. */
static bool learn(struct family *family, const struct words *words)
{
    if (family->word_count < words->count) {
        struct word_history *history = realloc(family->words, words->count * sizeof *history);
        if (!history)
            return false;
        memset(history + family->word_count, 0,
               (words->count - family->word_count) * sizeof *history);
        family->words = history;
        family->word_count = words->count;
    }
    bool changed = false;
    for (size_t i = 0; i < words->count; i++) {
        struct word_history *word = &family->words[i];
        word->values_seen |= 1ULL << hash_add(0, reduced(words->at[i], word->precision)) % 64;
        int seen = __builtin_popcountll(word->values_seen);
        if ((word->precision == EXACT && seen >= MANY_EXACT_VALUES) ||
            (word->precision == ROUNDED && seen >= MANY_ROUNDED_VALUES && i >= GEOMETRY_WORDS)) {
            *word = (struct word_history){.precision = word->precision + 1};
            changed = true;
        }
    }
    family->coarsened |= changed;
    return changed;
}

static struct group *add_group(struct profile *profile, struct family *family,
                               const struct geometry *geometry, uint64_t key, uint64_t exact)
{
    struct history *siblings = map_get(&profile->siblings_by_key, geometry_key(family, geometry));
    if (!siblings && (siblings = calloc(1, sizeof *siblings)))
        map_put(&profile->siblings_by_key, geometry_key(family, geometry), siblings);
    struct group *group = siblings ? malloc(sizeof *group) : NULL;
    if (!group || !map_put(&profile->groups_by_key, key, group)) {
        free(group);
        return NULL;
    }
    *group = (struct group){
        .next = profile->groups,
        .next_in_family = family->groups,
        .family = family,
        .geometry = *geometry,
        .exact_key = exact,
        .siblings = siblings,
    };
    profile->groups = family->groups = group;
    profile->group_count++;
    family->group_count++;
    return group;
}

static struct group *find_similar(struct profile *profile, struct family *family,
                                  const struct geometry *geometry,
                                  const struct arguments *arguments, uint64_t exact)
{
    struct words words;
    list_words(geometry, arguments, &words);
    uint64_t key = family->coarsened ? coarse_key(family, &words) : exact;
    struct group *group = map_get(&profile->groups_by_key, key);
    if (group)
        return group;
    if (family->group_count >= MAX_GROUPS_OF_KERNEL || profile->group_count >= MAX_GROUPS)
        key = overflow_key(family, geometry);
    else if (family->groups && learn(family, &words))
        key = coarse_key(family, &words);
    group = map_get(&profile->groups_by_key, key);
    return group ? group : add_group(profile, family, geometry, key, exact);
}

static struct group *find_masked(struct profile *profile, struct family *family,
                                 const struct geometry *geometry, const struct arguments *arguments)
{
    uint64_t exact = exact_key(family, geometry, arguments);
    struct group *group = map_get(&profile->groups_by_key, exact);
    if (group)
        return group;
    group = find_similar(profile, family, geometry, arguments, exact);
    if (group && group->exact_key != exact) {
        group->mixed = true;
        group->mixed_grids |=
            memcmp(&group->geometry, geometry, GRID_WORDS * sizeof(uint32_t)) != 0;
    }
    return group;
}

struct group *grouping_find(struct profile *profile, struct kernel *kernel,
                            const struct geometry *geometry, struct arguments *arguments)
{
    if (!kernel->family && (kernel->family = malloc(sizeof *kernel->family))) {
        *kernel->family = (struct family){.next = profile->families, .kernel = kernel};
        profile->families = kernel->family;
    }
    struct family *family = kernel->family;
    if (!family)
        return NULL;
    uint64_t key = exact_key(family, geometry, arguments);
    struct recent_launch *recent = &profile->recent[key % RECENT_LAUNCHES];
    if (recent->key != key || !recent->group) {
        mask_addresses(profile, family, arguments);
        *recent = (struct recent_launch){key, find_masked(profile, family, geometry, arguments)};
    }
    return recent->group;
}

void grouping_forget_values(struct profile *profile)
{
    for (struct family *family = profile->families; family; family = family->next) {
        for (size_t i = 0; i < family->word_count; i++)
            family->words[i].values_seen = 0;
    }
}

static uint64_t cell_key(const struct group *group, const struct range *range)
{
    return hash_add(hash_add(0, (uintptr_t)group), (uintptr_t)range);
}

struct cell *grouping_cell(struct profile *profile, struct group *group, struct range *range,
                           struct range *overflow)
{
    if (group->latest_cell && group->latest_cell->range == range)
        return group->latest_cell;
    struct cell *cell = map_get(&profile->cells_by_key, cell_key(group, range));
    if (!cell && profile->cells_by_key.count >= MAX_CELLS) {
        range = overflow;
        cell = map_get(&profile->cells_by_key, cell_key(group, range));
    }
    if (!cell) {
        cell = malloc(sizeof *cell);
        if (!cell || !map_put(&profile->cells_by_key, cell_key(group, range), cell)) {
            free(cell);
            return NULL;
        }
        *cell = (struct cell){.next = group->cells, .group = group, .range = range};
        group->cells = cell;
    }
    group->latest_cell = cell;
    return cell;
}
