#include "collector/output/flags.h"

#include <string.h>

#include "collector/thresholds.h"

static const char *const names[FLAGS] = {
    "partial",
    "varies",
    "short",
    "cold",
    "cached",
    "concurrent",
    "above-roof",
    "throttled",
    "sampled",
    "graph",
    "mixed",
    "scaled",
    "apportioned",
    ROOF_FLAG_GUESSED,
    ROOF_FLAG_FOOTPRINT,
    ROOF_FLAG_TWIN_TIME,
    "unseen",
    "waits",
    "host-memory",
    "side-effects",
    "rare",
    "budget",
    "busy",
    "refused",
    "uncountable",
    "no-counter",
    "no-memory",
    "changed",
    "no-twin",
};

unsigned flags_of_row(const struct gpu *gpu, const struct roof_row *row, unsigned known)
{
    bool cached_footprint = known & flag_bit(FLAG_FOOTPRINT) && strcmp(row->bound, "memory") == 0;
    double dram = row->bytes[ROOF_DRAM];
    bool counted = roof_known(roof_row_known_flops(row)) || roof_known(dram) ||
                   roof_known(row->bytes[ROOF_L2]);
    return flag_if(counted && !roof_row_complete(row) && strcmp(row->source, "declared") != 0,
                   FLAG_PARTIAL) |
           flag_if(row->time_ns < ROOF_SHORT_NS, FLAG_SHORT) |
           flag_if(dram < CACHED_SHARE * row->bytes[ROOF_L2] && dram < gpu->device.l2_size,
                   FLAG_CACHED) |
           flag_if(row->roof_percent > ROOF_ABOVE_PERCENT && !cached_footprint, FLAG_ABOVE_ROOF) |
           flag_if(roof_row_roof_is_guessed(row), FLAG_GUESSED_ROOF) |
           flag_if(gpu->clock.throttled > NOTABLE_SHARE * gpu->clock.count, FLAG_THROTTLED);
}

void flags_write(unsigned flags, char text[MAX_FLAGS_TEXT])
{
    char *end = text;
    *end = '\0';
    for (enum flag flag = 0; flag < FLAGS; flag++) {
        if (flags & flag_bit(flag))
            end = stpcpy(stpcpy(end, end > text ? " " : ""), names[flag]);
    }
}
