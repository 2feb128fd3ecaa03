/*
 * A board is the device memory that a twin writes to. All its bits are set before a launch, so that
 * a twin can mark a byte by storing the zero register. It does not cross a multiple of 4 GB, so
 * that all its addresses have the same upper half.
 *
 * It starts with counters. Each is the sum of many 64-bit words, which keeps the SMs apart. Three
 * of them only tell whether something happened.
 *
 * A footprint twin's board goes on with sketches. A sketch counts distinct things in little memory:
 * each thing's hash picks a cell to mark, in the first level for half of all things, in the second
 * for a quarter, and so on. The number of marked cells then tells the number of things.
 */
#ifndef ROOF_TWINS_BOARD_H
#define ROOF_TWINS_BOARD_H

#include <stdint.h>

#include "collector/twins/kind.h"
#include "roofline/model/ceilings.h"

enum counter {
    /* The kinds of work come first. */
    COUNTER_RAN = ROOF_WORK_KINDS,
    COUNTER_CALLED_OUT, /* it ran code that is not its own, which may have overwritten its sums */
    COUNTER_UNSEEN,     /* it used memory by an instruction whose addresses are not followed */
    COUNTER_OVERFLOWS,
    COUNTERS = 16,
};

enum direction {
    READ,
    WRITTEN,
    DIRECTIONS
};

enum {
    COUNTER_BYTES = 16 << 10,
    SMALL_BOARD_BYTES = COUNTERS * COUNTER_BYTES,

    LEVELS = 16,

    /* The sketches of the 128-byte lines, by direction. A cell has a byte for each sector. */
    SECTOR_BYTES = 32,
    LINE_SECTORS = 4,
    LINE_CELLS = 1 << 16, /* in each level */
    LINE_SKETCH_BYTES = LEVELS * LINE_CELLS * LINE_SECTORS,
    LINE_SKETCHES = SMALL_BOARD_BYTES,

    /*
     * The sketches of the tiles that go by tensor maps, by slot and direction. Each place where the
     * arguments can hold a tensor map has a slot, from 1 on. Slot 0 is for maps that are elsewhere.
     */
    SLOTS = 64,
    SLOT_SPACING = 64,
    TILE_CELLS = 1 << 13,
    TILE_SKETCH_BYTES = LEVELS * TILE_CELLS,
    TILE_SKETCHES = LINE_SKETCHES + DIRECTIONS * LINE_SKETCH_BYTES,

    /* Never read. A mark for a direction can be this far in. */
    NOWHERE = TILE_SKETCHES + SLOTS * DIRECTIONS * TILE_SKETCH_BYTES,
    LARGE_BOARD_BYTES = NOWHERE + TILE_SKETCH_BYTES + 1,
};

/*
 * After a launch, the board is summed up in 64-bit totals: one for each counter, and then one for
 * each slice of the sketches. That holds four 16-bit numbers of marks, by their address modulo 4.
 */
enum {
    SLICE_BYTES = TILE_SKETCH_BYTES,
    LINE_SLICES = LINE_SKETCH_BYTES / SLICE_BYTES,
    FIRST_TILE_TOTAL = COUNTERS + DIRECTIONS * LINE_SLICES,
    MOST_TOTALS = FIRST_TILE_TOTAL + SLOTS * DIRECTIONS,
};

/* How to read the board of one twin. */
struct legend {
    uint32_t units[ROOF_WORK_KINDS]; /* the FLOPs that its counter counts as 1; 0 if it has none */
    unsigned totals;                 /* how many it can affect */
    unsigned first_slot_offset;      /* of slot 1, in the arguments */
};

#endif
