/* What a word among a kernel's arguments points to, if anything. */
#ifndef ROOF_COLLECTOR_ADDRESSES_H
#define ROOF_COLLECTOR_ADDRESSES_H

#include <stdbool.h>
#include <stdint.h>

enum memory {
    MEMORY_NONE,
    MEMORY_DEVICE,
    MEMORY_MANAGED,
    MEMORY_PEER,
    MEMORY_PINNED,
    MEMORY_PAGEABLE,
};

/* Asks the driver, as seen from one device. */
enum memory address_memory(uint64_t word, int ordinal);

/* Quick, since it remembers its answers. Under the collector's lock. */
bool address_is_mapped(uint64_t word);

/* Whether it lies in the heap that brk() grows. */
bool address_is_in_heap(uint64_t word);

#endif
