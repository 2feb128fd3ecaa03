#include "collector/program/reach.h"

#include <stdatomic.h>
#include <string.h>

#include "collector/code/traits.h"
#include "collector/program/addresses.h"

enum {
    /* Larger uploads are data. Tables of pointers and argument structs are smaller. */
    LARGEST_SEARCHED_UPLOAD = 16384,
    MOST_QUERIES = 16,
};

static uint64_t pinned_from = UINT64_MAX, pinned_to;
static double managed_bytes;
static atomic_bool memory_shared;
static bool pinned_pointer_uploaded;

void reach_note_pinned(const void *start, size_t size)
{
    if ((uintptr_t)start < pinned_from)
        pinned_from = (uintptr_t)start;
    if ((uintptr_t)start + size > pinned_to)
        pinned_to = (uintptr_t)start + size;
}

void reach_note_copy(uint64_t source, size_t size)
{
    if (!pinned_to || pinned_pointer_uploaded || size > LARGEST_SEARCHED_UPLOAD)
        return;
    enum memory memory = address_memory(source, 0);
    if (memory == MEMORY_DEVICE || memory == MEMORY_MANAGED || memory == MEMORY_PEER)
        return;
    for (size_t at = 0, queries = 0; at + sizeof(uint64_t) <= size && queries < MOST_QUERIES;
         at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)(uintptr_t)source + at, sizeof word);
        if (word >= pinned_from && word < pinned_to) {
            pinned_pointer_uploaded |= address_memory(word, 0) == MEMORY_PINNED;
            queries++;
        }
    }
}

void reach_note_shared(void)
{
    memory_shared = true;
}

void reach_note_managed(size_t size)
{
    managed_bytes += (double)size;
}

double reach_managed_bytes(void)
{
    return managed_bytes;
}

/* Whether the launch can reach memory that is not its device's own, nor of the `ignored` kind. */
static bool reaches_outside(const struct device *device, const struct launch *launch,
                            const struct kernel *kernel, enum memory ignored)
{
    struct arguments arguments;
    bool whole = launch_arguments(launch, &kernel->code, &arguments);
    if (memory_shared || pinned_pointer_uploaded || (!whole && pinned_to))
        return true;
    for (size_t i = 0; i < arguments.count; i++) {
        uint64_t word = arguments.words[i];
        enum memory memory = word >> 32 ? address_memory(word, device->ordinal) : MEMORY_NONE;
        if (memory != MEMORY_NONE && memory != MEMORY_DEVICE && memory != ignored &&
            (memory != MEMORY_PAGEABLE || device->reaches_pageable_memory))
            return true;
    }
    return false;
}

/* A library's kernel loses its trust, but may still prove itself. Its structs' padding is full of
 * stale pointers to pageable memory. */
void reach_judge_waiting(const struct device *device, const struct launch *launch,
                         struct kernel *kernel)
{
    if (kernel->waiting == WAITS_TRUSTED &&
        reaches_outside(device, launch, kernel, MEMORY_PAGEABLE))
        kernel->waiting = WAITS_UNPROVEN;
    if (!kernel->from_library && kernel->code.traits & TRAIT_POLLS &&
        kernel->waiting != WAITS_ON_OTHERS &&
        reaches_outside(device, launch, kernel, MEMORY_NONE)) {
        kernel->waiting = WAITS_ON_OTHERS;
        kernel->polls_host = !memory_shared;
    }
}

bool reach_is_restored_by_replay(const struct device *device, const struct launch *launch,
                                 const struct kernel *kernel)
{
    return !reaches_outside(device, launch, kernel, MEMORY_MANAGED);
}
