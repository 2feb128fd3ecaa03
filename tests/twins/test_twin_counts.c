/* From a board's totals to counts. The marks are placed as checker.py has found the stubs to. */
#include <stdlib.h>
#include <string.h>

#include "collector/twins/board.h"
#include "collector/twins/counts.h"
#include "tests/unit/unit.h"

#define BASE UINT64_C(0x7f3a52000000)
#define FIRST_SLOT 48

static uint8_t board[LARGE_BOARD_BYTES];
static _Alignas(uint32_t) uint8_t arguments[1024];
static uint64_t totals[MOST_TOTALS];
static struct legend legend;

static int start_afresh(void **unused)
{
    (void)unused;
    memset(board, 0, sizeof board);
    memset(arguments, 0, sizeof arguments);
    memset(totals, 0, sizeof totals);
    totals[COUNTER_RAN] = 1;
    legend = (struct legend){.totals = MOST_TOTALS, .first_slot_offset = FIRST_SLOT};
    return 0;
}

static uint32_t mix(uint32_t value)
{
    value *= 0x9e3779b1;
    value = value >> 16 | value << 16;
    value += value * value;
    return (value >> 16 | value << 16) * 0x85ebca6b;
}

static void mark(size_t offset)
{
    if (!board[offset])
        totals[COUNTERS + (offset - LINE_SKETCHES) / SLICE_BYTES] += UINT64_C(1) << offset % 4 * 16;
    board[offset] = 1;
}

static void touch(enum direction direction, uint64_t first, uint64_t count, uint64_t stride)
{
    for (uint64_t address = first; count--; address += stride) {
        float hash = (float)mix((uint32_t)(address >> 7));
        uint32_t bits;
        memcpy(&bits, &hash, sizeof bits);
        mark(LINE_SKETCHES + direction * LINE_SKETCH_BYTES + (bits >> 7 & 0xfffff) * 4 +
             address / SECTOR_BYTES % 4);
    }
}

static void move_tiles(enum direction direction, unsigned slot, unsigned columns, unsigned rows)
{
    for (uint32_t i = 0; i < columns * rows; i++) {
        uint32_t hash = mix(i % columns * 64 * 0x85ebca6b + i / columns * 128);
        unsigned level = (31 - __builtin_clz(hash | 1)) % LEVELS;
        mark(TILE_SKETCHES + (slot * DIRECTIONS + direction) * TILE_SKETCH_BYTES +
             level * TILE_CELLS + hash % TILE_CELLS);
    }
}

/* Three dimensions of 2-byte elements, in tiles of 64 by 128 by 1. */
static uint32_t *put_map(unsigned slot, uint64_t address, uint32_t columns, uint32_t rows)
{
    uint32_t *words = (uint32_t *)(arguments + FIRST_SLOT + (slot - 1) * SLOT_SPACING);
    memcpy(words, &address, sizeof address);
    words[2] = 2 << 4 | 10 << 7;
    words[3] = 2 * columns / 16;
    words[8] = columns - 1;
    words[9] = rows - 1;
    words[13] = 63 << 24;
    words[14] = 127;
    return words;
}

static struct twin_counts counts(void)
{
    return counts_from_totals(&legend, totals, (struct bytes){arguments, sizeof arguments});
}

static void vector_add_is_within_a_percent(void **unused)
{
    const uint64_t bytes = 64 << 20;
    for (uint64_t base = BASE; base < BASE + 3 * (UINT64_C(5) << 30); base += UINT64_C(5) << 30) {
        start_afresh(unused);
        touch(READ, base, 2 * bytes / SECTOR_BYTES, SECTOR_BYTES);
        touch(WRITTEN, base + 2 * bytes, bytes / SECTOR_BYTES, SECTOR_BYTES);
        assert_near(counts().read_bytes, 2.0 * bytes, 0.01);
        assert_near(counts().written_bytes, bytes, 0.01);
    }
}

static void few_sectors_are_exact(void **unused)
{
    (void)unused;
    assert_near(counts().read_bytes, 0, 0);
    touch(READ, BASE + 4, 100, 4);
    touch(READ, BASE + 4, 100, 4);
    assert_near(counts().read_bytes, 13 * SECTOR_BYTES, 0);
    assert_near(counts().written_bytes, 0, 0);
}

static void strides_and_large_sizes_are_within_a_percent(void **unused)
{
    static const uint64_t cases[][2] = {{1 << 16, 4096}, {1 << 18, 3 << 17}, {1 << 26, 128}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        start_afresh(unused);
        touch(READ, BASE, cases[i][0], cases[i][1]);
        assert_near(counts().read_bytes, (double)cases[i][0] * SECTOR_BYTES, 0.01);
    }
}

static void tiles_count_up_to_their_tensor(void **unused)
{
    (void)unused;
    put_map(1, BASE, 4096, 4096);
    put_map(3, 2 * BASE, 4096, 100000);
    put_map(5, 3 * BASE, 1000, 130);
    move_tiles(READ, 1, 64, 32);
    assert_near(counts().read_bytes, 2.0 * 4096 * 4096, 0.02);
    move_tiles(READ, 3, 64, 32); /* a part of it */
    assert_near(counts().read_bytes, 4.0 * 4096 * 4096, 0.02);
    move_tiles(WRITTEN, 5, 16, 2); /* they stick out */
    assert_near(counts().written_bytes, 2.0 * 1000 * 130, 0);
}

static void views_of_one_tensor_count_once(void **unused)
{
    (void)unused;
    put_map(1, BASE, 512, 512);
    put_map(3, BASE, 512, 512)[10] = 7; /* eight times, with a stride of 0 */
    move_tiles(READ, 1, 8, 4);
    move_tiles(READ, 3, 8, 32);
    assert_near(counts().read_bytes, 2.0 * 512 * 512, 0);
}

static void what_is_not_measured_has_a_reason(void **unused)
{
    totals[ROOF_TENSOR_BF16] = 3;
    legend.units[ROOF_TENSOR_BF16] = 4096;
    assert_near(counts().flops[ROOF_TENSOR_BF16], 3 * 4096, 0);
    assert_near(counts().flops[ROOF_FP32], 0, 0);
    assert_true(!counts().why_no_flops && !counts().why_no_footprint);

    for (int counter = COUNTER_RAN; counter <= COUNTER_OVERFLOWS; counter++) {
        start_afresh(unused);
        totals[counter] = counter != COUNTER_RAN;
        bool has_flops = counter == COUNTER_UNSEEN;
        bool has_bytes = counter == COUNTER_CALLED_OUT || counter == COUNTER_OVERFLOWS;
        assert_true(has_flops == !isnan(counts().flops[0]) && has_flops == !counts().why_no_flops);
        assert_true(has_bytes == !isnan(counts().read_bytes) &&
                    has_bytes == !counts().why_no_footprint);
    }
    /* A map elsewhere, one that is not there, and one past the arguments. */
    for (unsigned slot = 0; slot < SLOTS; slot += SLOTS / 3) {
        start_afresh(unused);
        move_tiles(WRITTEN, slot ? slot - 10 : 0, 1, 1);
        assert_true(isnan(counts().read_bytes) && counts().why_no_footprint);
    }
    start_afresh(unused);
    legend.totals = COUNTERS;
    assert_true(isnan(counts().read_bytes) && counts().why_no_footprint);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(vector_add_is_within_a_percent, start_afresh),
        cmocka_unit_test_setup(few_sectors_are_exact, start_afresh),
        cmocka_unit_test_setup(strides_and_large_sizes_are_within_a_percent, start_afresh),
        cmocka_unit_test_setup(tiles_count_up_to_their_tensor, start_afresh),
        cmocka_unit_test_setup(views_of_one_tensor_count_once, start_afresh),
        cmocka_unit_test_setup(what_is_not_measured_has_a_reason, start_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
