#include "collector/program/reach.h"

#include <string.h>

#include "collector/code/traits.h"
#include "collector/program/addresses.h"

enum {
    /* Larger uploads are data. Tables of pointers and argument structs are smaller. */
    LARGEST_SEARCHED_UPLOAD = 16384,
    MOST_QUERIES = 16,
};

static uint64_t pinned_from = UINT64_MAX, pinned_to;
static bool pinned_pointer_uploaded, memory_shared;

void reach_note_pinned(const void *start, size_t size)
{
    if ((uintptr_t)start < pinned_from)
        pinned_from = (uintptr_t)start;
    if ((uintptr_t)start + size > pinned_to)
        pinned_to = (uintptr_t)start + size;
}

void reach_note_upload(const void *bytes, size_t size)
{
    if (!pinned_to || pinned_pointer_uploaded || !bytes || size > LARGEST_SEARCHED_UPLOAD)
        return;
    for (size_t at = 0, queries = 0; at + sizeof(uint64_t) <= size && queries < MOST_QUERIES;
         at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)bytes + at, sizeof word);
        if (word >= pinned_from && word < pinned_to) {
            pinned_pointer_uploaded |= address_memory(word, 0) == MEMORY_PINNED;
            queries++;
        }
    }
}

void reach_note_copy(uint64_t source, size_t size)
{
    if (!pinned_to || size > LARGEST_SEARCHED_UPLOAD)
        return;
    enum memory memory = address_memory(source, 0);
    if (memory == MEMORY_PAGEABLE || memory == MEMORY_PINNED)
        reach_note_upload((const void *)(uintptr_t)source, size);
}

void reach_note_shared(void)
{
    memory_shared = true;
}

/* A set of bits, one for each enum memory. */
static unsigned memories_reached(const struct device *device, const struct launch *launch,
                                 const struct function *function)
{
    struct arguments arguments;
    bool whole = launch_arguments(launch, function, &arguments);
    unsigned reached = 0;
    if (!function->from_library && (pinned_pointer_uploaded || (!whole && pinned_to)))
        reached |= 1U << MEMORY_PINNED;
    for (size_t i = 0; i < arguments.count; i++) {
        if (arguments.words[i] >> 32)
            reached |= 1U << address_memory(arguments.words[i], device->ordinal);
    }
    /* The padding in a library's argument structs is full of stale host pointers. */
    if (function->from_library || !device->reaches_pageable_memory)
        reached &= ~(1U << MEMORY_PAGEABLE);
    return reached & ~(1U << MEMORY_NONE | 1U << MEMORY_DEVICE);
}

void reach_judge_waiting(const struct device *device, const struct launch *launch,
                         struct function *function)
{
    if (function->code.traits & TRAIT_POLLS && !function->from_library &&
        (memory_shared || memories_reached(device, launch, function)))
        function->waiting = WAITS_ON_OTHERS;
}

enum obstacle reach_replay_obstacle(const struct device *device, const struct launch *launch,
                                    const struct function *function)
{
    if (memory_shared || memories_reached(device, launch, function) & ~(1U << MEMORY_MANAGED))
        return OBSTACLE_HOST_MEMORY;
    bool may_call_out = function->code.traits & TRAIT_CALLS_OUT || !function->code.versions;
    return may_call_out ? OBSTACLE_SIDE_EFFECTS : OBSTACLE_NONE;
}
