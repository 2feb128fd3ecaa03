/* Reads each loaded cubin for its kernels' traits and parameters. Safe from any thread. */
#ifndef ROOF_COLLECTOR_CUBIN_H
#define ROOF_COLLECTOR_CUBIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "collector/code/traits.h"

#define MAX_PARAMETERS 1024

struct parameter {
    uint16_t offset, size;
};

struct kernel_code {
    unsigned traits;   /* of all loaded kernels of this name together */
    unsigned versions; /* 0 if none was loaded, 1 while all are the same, and then one more each */
    bool launches;     /* it can launch kernels or graphs from the device */
    /* NULL unless all have the same. They live as long as the process. */
    const struct parameter *parameters;
    size_t parameter_count;
    struct widths widths; /* of all together too */
};

/* A file that is no cubin, or is damaged, adds nothing. */
void cubin_read(const void *image, size_t size);

/* For an unknown name, TRAITS_UNKNOWN and no version. */
struct kernel_code cubin_find(const char *symbol);

#endif
