#include "collector/profile/matching.h"
#include "tests/unit/made_up.h"
#include "tests/unit/unit.h"

#define ALL_PASSES (~0ULL)

static const struct plan *plan;

static struct group *timed(uint32_t blocks, uint64_t argument, double nanoseconds)
{
    struct group *group = made_up_group(0, blocks, argument);
    made_up_time(group, nanoseconds);
    return group;
}

static struct group *counted(uint32_t blocks, uint64_t argument, double nanoseconds)
{
    struct group *group = timed(blocks, argument, nanoseconds);
    struct work work = {.ns = nanoseconds, .read = 1e3 * nanoseconds, .ffma = 1e6};
    made_up_count(plan, group, &plan->without_tensor, work, QUALITY_WARM);
    return group;
}

static struct match match_for(const struct group *group)
{
    return matching_find(plan, group, ALL_PASSES);
}

static void an_equal_time_alone_is_no_evidence(void **state)
{
    (void)state;
    made_up_reset();
    counted(100, 0, 1e5);
    const struct group *group = timed(100, 1, 1e5);
    assert_null(match_for(group).group);
    for (uint64_t argument = 2; argument < 6; argument++)
        counted(100, argument, 1e5);
    assert_true(matching_is_plausible(&made_up_functions[0]));
    assert_non_null(match_for(group).group);
}

static void the_nearest_in_time_is_taken_unscaled(void **state)
{
    (void)state;
    made_up_reset();
    made_up_functions[0].from_library = true;
    counted(100, 0, 1.04e5);
    const struct group *nearest = counted(100, 1, 1.01e5);
    counted(100, 2, 0.97e5);
    struct match match = match_for(timed(100, 3, 1e5));
    assert_ptr_equal(match.group, nearest);
    assert_near(match.scale, 1, 0);
    assert_ptr_not_equal(match_for(nearest).group, nearest);
    assert_null(match_for(timed(100, 4, 1.3e5)).group);
    assert_null(match_for(timed(110, 3, 1e5)).group);
}

static void sizes_that_never_repeat_are_scaled_but_not_far(void **state)
{
    (void)state;
    made_up_reset();
    const struct group *source = counted(100, 0, 1e5);
    const struct group *wider = timed(120, 0, 1.2e5), *longer = timed(100, 1, 1.25e5);
    const struct group *much_wider = timed(200, 0, 1e5), *much_longer = timed(100, 2, 2e5);
    made_up_functions[0].coarsened = true;
    assert_ptr_equal(match_for(wider).group, source);
    assert_near(match_for(wider).scale, 1.2, 1e-9);
    assert_near(match_for(longer).scale, 1.25, 1e-9);
    assert_null(match_for(much_wider).group);
    assert_null(match_for(much_longer).group);
}

static void a_source_must_have_the_passes_asked_for(void **state)
{
    (void)state;
    made_up_reset();
    made_up_functions[0].from_library = true;
    struct group *source = timed(100, 0, 1e5), *group = timed(100, 1, 1e5);
    made_up_count(plan, source, &plan->passes[0], (struct work){.ns = 1e5}, QUALITY_WARM);
    assert_ptr_equal(matching_find(plan, group, ~plan->patching).group, source);
    assert_null(matching_find(plan, group, plan->patching).group);
    assert_false(group_has(plan, source, ALL_PASSES));
}

static void a_group_without_a_time_matches_nothing(void **state)
{
    (void)state;
    made_up_reset();
    counted(100, 0, 1e5);
    made_up_functions[0].coarsened = true;
    assert_null(match_for(made_up_group(0, 101, 1)).group);
}

static void a_free_launch_gives_the_best_duration(void **state)
{
    (void)state;
    made_up_reset();
    struct group *group = made_up_group(0, 1, 0);
    assert_true(isnan(group_duration(plan, group)) && isnan(group_duration(NULL, group)));
    made_up_count(plan, group, &plan->everything, (struct work){.ns = 3000}, QUALITY_REPLAYED);
    assert_near(group_duration(plan, group), 3000, 0);
    group->counted_ns = 2000;
    assert_near(group_duration(plan, group), 2000, 0);
    made_up_time(group, 1000);
    assert_near(group_duration(plan, group), 1000, 0);
}

int main(void)
{
    plan = made_up_plan(NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_equal_time_alone_is_no_evidence),
        cmocka_unit_test(the_nearest_in_time_is_taken_unscaled),
        cmocka_unit_test(sizes_that_never_repeat_are_scaled_but_not_far),
        cmocka_unit_test(a_source_must_have_the_passes_asked_for),
        cmocka_unit_test(a_group_without_a_time_matches_nothing),
        cmocka_unit_test(a_free_launch_gives_the_best_duration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
