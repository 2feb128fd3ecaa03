#include "collector/twins/counts.h"

#include <math.h>

#include "collector/twins/board.h"
#include "collector/twins/tensor_map.h"

#define HASHES 0x1p32

/* The number of things that is expected to mark this many of a sketch's cells. */
static double things_for(double marks, double cells)
{
    double things = marks;
    for (int round = 0; round < 100 && marks; round++) { /* of Newton's method */
        double expected = 0, slope = 0;
        for (int level = 1; level <= LEVELS; level++) {
            double share = ldexp(1, -level), unmarked = exp(-things * share / cells);
            expected += cells * (1 - unmarked);
            slope += share * unmarked;
        }
        double step = (marks - expected) / slope;
        things = fmin(things + step, 4 * HASHES);
        if (fabs(step) < 0.01)
            break;
    }
    /* Distinct things have distinct numbers, and so collide less than random ones. */
    return round(-HASHES * expm1(-things / HASHES));
}

static unsigned marks_at(uint64_t total, unsigned remainder)
{
    return (uint16_t)(total >> 16 * remainder);
}

/* Each of a line's sectors has a sketch of its own, within the cells. */
static double sector_bytes(const uint64_t *slices)
{
    double sectors = 0;
    for (unsigned sector = 0; sector < LINE_SECTORS; sector++) {
        double marks = 0;
        for (unsigned i = 0; i < LINE_SLICES; i++)
            marks += marks_at(slices[i], sector);
        sectors += things_for(marks, LINE_CELLS);
    }
    return sectors * SECTOR_BYTES;
}

/*
 * Tiles overlap in a convolution, and stick out at a tensor's edges, so a tensor's own size is a
 * bound. Maps with one address are taken as views of one tensor. NaN if a map can't be read.
 */
static double tile_bytes(const struct legend *legend, const uint64_t *totals,
                         enum direction direction, struct bytes arguments)
{
    struct {
        uint64_t address;
        double moved, size;
    } tensors[SLOTS] = {0};
    for (unsigned slot = 0; FIRST_TILE_TOTAL + slot * DIRECTIONS < legend->totals; slot++) {
        uint64_t total = totals[FIRST_TILE_TOTAL + slot * DIRECTIONS + direction];
        if (!total)
            continue;
        struct tensor_map map;
        if (!slot || !tensor_map_read(arguments,
                                      legend->first_slot_offset + (slot - 1) * SLOT_SPACING, &map))
            return NAN;
        size_t i = 0;
        while (tensors[i].address && tensors[i].address != map.address)
            i++;
        unsigned marks =
            marks_at(total, 0) + marks_at(total, 1) + marks_at(total, 2) + marks_at(total, 3);
        tensors[i].address = map.address;
        tensors[i].moved += things_for(marks, TILE_CELLS) * map.tile_bytes;
        tensors[i].size = fmax(tensors[i].size, map.bytes);
    }
    double bytes = 0;
    for (size_t i = 0; i < SLOTS; i++)
        bytes += fmin(tensors[i].moved, tensors[i].size);
    return bytes;
}

static const char *find_footprint(const struct legend *legend, const uint64_t *totals,
                                  struct bytes arguments, struct twin_counts *counts)
{
    if (legend->totals < FIRST_TILE_TOTAL)
        return "its twin counts only arithmetic";
    if (totals[COUNTER_UNSEEN])
        return "it used textures, bulk copies or other memory that its twin can't follow";
    double bytes[DIRECTIONS];
    for (enum direction direction = READ; direction < DIRECTIONS; direction++) {
        bytes[direction] = sector_bytes(totals + COUNTERS + direction * LINE_SLICES) +
                           tile_bytes(legend, totals, direction, arguments);
        if (isnan(bytes[direction]))
            return "it used a tensor map that is not among its arguments";
    }
    counts->read_bytes = bytes[READ];
    counts->written_bytes = bytes[WRITTEN];
    return NULL;
}

static const char *find_flops(const struct legend *legend, const uint64_t *totals,
                              struct twin_counts *counts)
{
    if (totals[COUNTER_CALLED_OUT])
        return "it called printf or malloc";
    if (totals[COUNTER_OVERFLOWS])
        return "a warp did more work than its twin has registers to count";
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
        counts->flops[kind] = (double)totals[kind] * legend->units[kind];
    return NULL;
}

struct twin_counts counts_from_totals(const struct legend *legend, const uint64_t *totals,
                                      struct bytes arguments)
{
    struct twin_counts counts = counts_unknown("its twin did not run");
    if (totals[COUNTER_RAN]) {
        counts.why_no_flops = find_flops(legend, totals, &counts);
        counts.why_no_footprint = find_footprint(legend, totals, arguments, &counts);
    }
    return counts;
}

struct twin_counts counts_unknown(const char *reason)
{
    struct twin_counts counts = {.read_bytes = NAN,
                                 .written_bytes = NAN,
                                 .why_no_flops = reason,
                                 .why_no_footprint = reason};
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
        counts.flops[kind] = NAN;
    return counts;
}
