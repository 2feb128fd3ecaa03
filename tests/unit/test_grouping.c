#include "tests/unit/made_up.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

static struct group *group_of(size_t kernel, struct geometry geometry, uint64_t first,
                              uint64_t second)
{
    static struct arguments arguments = {.count = 2};
    arguments.words[0] = first;
    arguments.words[1] = second;
    return grouping_find(&made_up->profile, &made_up->kernels[kernel], &geometry, &arguments);
}

static const struct geometry usual = {{64, 1, 1}, {256, 1, 1}, 0, 0, 0};

static void each_part_of_a_launch_tells_groups_apart(void **state)
{
    (void)state;
    made_up_reset();
    struct group *group = group_of(0, usual, 1, 2);
    assert_ptr_equal(group_of(0, usual, 1, 2), group);
    group_of(1, usual, 1, 2);
    group_of(0, usual, 2, 1);
    group_of(0, usual, 1, 2 | 1ULL << 32);
    group_of(0, (struct geometry){{1, 64, 1}, {256, 1, 1}, 0, 0, 0}, 1, 2);
    group_of(0, (struct geometry){{256, 1, 1}, {64, 1, 1}, 0, 0, 0}, 1, 2);
    group_of(0, (struct geometry){{64, 1, 1}, {256, 1, 1}, 16, 0, 0}, 1, 2);
    group_of(0, (struct geometry){{64, 1, 1}, {256, 1, 1}, .attributes = 5}, 1, 2);
    group_of(0, (struct geometry){{64, 1, 1}, {256, 1, 1}, .sm_count = 16}, 1, 2);
    assert_int_equal(made_up->profile.group_count, 9);
    assert_false(group->mixed);
}

static void addresses_are_all_alike_but_null_is_not_one(void **state)
{
    (void)state;
    made_up_reset();
    struct group *group = made_up_group(0, 8, DEVICE_MEMORY);
    for (uint64_t i = 0; i < 1000; i++)
        assert_ptr_equal(made_up_group(0, 8, DEVICE_MEMORY + 512 * i), group);
    assert_false(group->mixed || made_up->kernels[0].family->coarsened);
    assert_ptr_not_equal(made_up_group(0, 8, 0), group);
}

static void stale_heap_pointers_are_masked_only_in_libraries_and_never_round_sizes(void **state)
{
    (void)state;
    made_up_reset();
    const uint64_t stale = HEAP_START + 0x10, other_stale = HEAP_START + 0x2340;
    assert_ptr_not_equal(made_up_group(0, 8, stale), made_up_group(0, 8, other_stale));
    made_up->kernels[1].from_library = true;
    struct group *masked = made_up_group(1, 8, stale);
    assert_ptr_equal(made_up_group(1, 8, other_stale), masked);
    assert_ptr_not_equal(made_up_group(1, 8, 3 << 24), masked);
    assert_ptr_not_equal(made_up_group(1, 8, 50000000), masked);
    assert_ptr_not_equal(made_up_group(1, 8, HEAP_END + 0x10), masked);
}

static void a_dozen_sizes_stay_exact_for_ever(void **state)
{
    (void)state;
    made_up_reset();
    for (uint64_t i = 0; i < 12000; i++)
        assert_false(made_up_group(0, 132, 1000 + i % 12)->mixed);
    assert_int_equal(made_up->profile.group_count, 12);
}

static void a_random_seed_is_left_out_and_the_size_beside_it_is_kept(void **state)
{
    (void)state;
    made_up_reset();
    uint64_t seed = 5;
    for (int i = 0; i < 5000; i++)
        group_of(0, usual, 4096 + i % 2, (uint32_t)random_next(&seed) >> i % 16);
    size_t settled = made_up->profile.group_count;
    assert_true(settled < MAX_GROUPS_OF_KERNEL);
    struct group *group = group_of(0, usual, 4096, 1);
    assert_ptr_equal(group_of(0, usual, 4096, 0x7654321), group);
    assert_ptr_not_equal(group_of(0, usual, 4097, 1), group);
    assert_true(group->mixed && !group->mixed_grids);
    assert_int_equal(made_up->profile.group_count, settled);
}

static void a_growing_grid_makes_few_groups_of_near_sizes(void **state)
{
    (void)state;
    made_up_reset();
    for (uint32_t blocks = 1; blocks < 20000; blocks++) {
        const struct group *group = made_up_group(0, blocks, 0);
        assert_near(group->geometry.grid[0], blocks, 0.125);
        assert_true(group->geometry.grid[0] == blocks || (group->mixed && group->mixed_grids));
    }
    assert_in_range(made_up->profile.group_count, 50, 200);
}

static void groups_are_bounded_whatever_is_launched(void **state)
{
    (void)state;
    made_up_reset();
    enum {
        POWERS_OF_TWO = 64
    };
    uint64_t seed = 6;
    for (int i = 0; i < 100000; i++) {
        size_t kernel = i < 20000 ? 0 : random_below(&seed, MADE_UP_KERNELS);
        struct geometry geometry = {
            {1 + random_below(&seed, 9999), 1 + random_below(&seed, 999), 1},
            {1 + random_below(&seed, 1024), 1, 1},
            .shared_bytes = 0};
        const struct group *group = group_of(kernel, geometry, random_below(&seed, 9), 0);
        assert_ptr_equal(kernel_of(group), &made_up->kernels[kernel]);
    }
    assert_in_range(made_up->kernels[0].family->group_count, MAX_GROUPS_OF_KERNEL,
                    MAX_GROUPS_OF_KERNEL + POWERS_OF_TWO);
    assert_in_range(made_up->profile.group_count, MAX_GROUPS,
                    MAX_GROUPS + POWERS_OF_TWO * MADE_UP_KERNELS);
}

static void the_most_arguments_and_none(void **state)
{
    (void)state;
    made_up_reset();
    static struct arguments arguments;
    struct kernel *kernel = &made_up->kernels[0];
    const struct group *bare = grouping_find(&made_up->profile, kernel, &usual, &arguments);
    arguments.count = MAX_ARGUMENT_BYTES / sizeof *arguments.words;
    const struct group *full = grouping_find(&made_up->profile, kernel, &usual, &arguments);
    arguments.words[arguments.count - 1] = 1;
    assert_ptr_not_equal(grouping_find(&made_up->profile, kernel, &usual, &arguments), full);
    assert_ptr_not_equal(bare, full);
}

static void a_cell_for_each_range_up_to_a_bound(void **state)
{
    (void)state;
    made_up_reset();
    static char ranges[MAX_CELLS + 100];
    struct range *overflow = (struct range *)&made_up->profile;
    struct group *group = made_up_group(0, 1, 0);
    const struct cell *outside = grouping_cell(&made_up->profile, group, NULL, overflow);
    for (size_t i = 1; i < sizeof ranges; i++) {
        struct range *range = (struct range *)&ranges[i];
        const struct cell *cell = grouping_cell(&made_up->profile, group, range, overflow);
        assert_ptr_equal(cell->range, i < MAX_CELLS ? range : overflow);
    }
    assert_ptr_equal(grouping_cell(&made_up->profile, group, NULL, overflow), outside);
    assert_int_equal(made_up->profile.cells_by_key.count, MAX_CELLS + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_part_of_a_launch_tells_groups_apart),
        cmocka_unit_test(addresses_are_all_alike_but_null_is_not_one),
        cmocka_unit_test(stale_heap_pointers_are_masked_only_in_libraries_and_never_round_sizes),
        cmocka_unit_test(a_dozen_sizes_stay_exact_for_ever),
        cmocka_unit_test(a_random_seed_is_left_out_and_the_size_beside_it_is_kept),
        cmocka_unit_test(a_growing_grid_makes_few_groups_of_near_sizes),
        cmocka_unit_test(groups_are_bounded_whatever_is_launched),
        cmocka_unit_test(the_most_arguments_and_none),
        cmocka_unit_test(a_cell_for_each_range_up_to_a_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
