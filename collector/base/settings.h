/* The options in force, read once. */
#ifndef ROOF_COLLECTOR_SETTINGS_H
#define ROOF_COLLECTOR_SETTINGS_H

#include <stdbool.h>

#include "roofline/model/options.h"

struct settings {
    struct roof_options options;
    const char *metrics[ROOF_MAX_EXTRA_METRICS];
    size_t metric_count;
    bool blocks_need_counters;
};

extern struct settings settings;

/* Reads the environment on the first call. Returns NULL, or what is wrong with it. */
const char *settings_load(void);
/* The same for a process that collects only in its blocks, which say when, and may not end it. */
const char *settings_load_for_blocks(void);

bool settings_select_kernel(const char *name);
bool settings_exclude_kernel(const char *name);
/* False for every name if there is no NVTX filter. */
bool settings_select_range(const char *name);

#endif
