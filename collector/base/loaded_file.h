#ifndef ROOF_COLLECTOR_LOADED_FILE_H
#define ROOF_COLLECTOR_LOADED_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct loaded_file {
    char path[1024]; /* "" for the program itself */
    uintptr_t base;
    uintptr_t segment; /* that holds the address */
    size_t segment_size;
};

/* dladdr() would search the symbols too, which takes milliseconds, under the loader's lock. */
bool loaded_file_at(uintptr_t address, struct loaded_file *found);

#endif
