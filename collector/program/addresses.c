#include "collector/program/addresses.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collector/base/libraries.h"
#include "collector/base/map.h"

enum {
    ADDRESS_BITS = 48,
    /* Below this the driver reserves whole ranges that a pair of small integers would hit. */
    LOW_BITS = 40,
    GRANULE_BITS = 21,
    CACHE_SIZE = 8192,
};

static bool in_address_space(uint64_t word)
{
    unsigned char resident;
    return mincore((void *)(uintptr_t)(word & -(uint64_t)getpagesize()), 1, &resident) == 0;
}

enum memory address_memory(uint64_t word, int ordinal)
{
    if (word >> ADDRESS_BITS)
        return MEMORY_NONE;
    unsigned type = 0, managed = 0;
    int owner = 0;
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    driver.cuPointerGetAttributes(3, asked, (void *[]){&type, &managed, &owner}, word);
    if (managed)
        return MEMORY_MANAGED;
    if (type == CU_MEMORYTYPE_HOST)
        return MEMORY_PINNED;
    if (type)
        return owner == ordinal ? MEMORY_DEVICE : MEMORY_PEER;
    return word >> LOW_BITS && in_address_space(word) ? MEMORY_PAGEABLE : MEMORY_NONE;
}

bool address_is_mapped(uint64_t word)
{
    static uint64_t mapped_granules[CACHE_SIZE], plain_numbers[CACHE_SIZE];
    if (word >> ADDRESS_BITS)
        return false;
    uint64_t granule = word >> GRANULE_BITS;
    uint64_t *known_granule = &mapped_granules[granule % CACHE_SIZE];
    if (*known_granule == granule)
        return true;
    uint64_t *known_number = &plain_numbers[hash_add(0, word) % CACHE_SIZE];
    if (*known_number == word)
        return false;
    bool mapped =
        word >> LOW_BITS ? in_address_space(word) : address_memory(word, 0) != MEMORY_NONE;
    *(mapped ? known_granule : known_number) = mapped ? granule : word;
    return mapped;
}

/* Field 47 of this file. The program's name, in brackets, may hold spaces. */
static uint64_t start_of_heap(void)
{
    char line[2048] = "";
    FILE *file = fopen("/proc/self/stat", "re");
    if (file) {
        line[fread(line, 1, sizeof line - 1, file)] = '\0';
        fclose(file);
    }
    const char *field = strrchr(line, ')');
    for (int i = 2; field && i < 47; i++)
        field = strchr(field + 1, ' ');
    uint64_t start = field ? strtoull(field, NULL, 10) : 0;
    return start ? start : UINT64_MAX;
}

bool address_is_in_heap(uint64_t word)
{
    static uint64_t start, end;
    if (!start)
        start = start_of_heap();
    if (word >= start && word >= end && (uintptr_t)sbrk(0) > end)
        end = (uintptr_t)sbrk(0);
    return word >= start && word < end;
}
