#include "collector/base/settings.h"
#include "collector/policy/demand.h"
#include "collector/profile/estimate.h"
#include "collector/profile/profile.h"
#include "tests/unit/made_up.h"
#include "tests/unit/unit.h"

static struct evidence evidence;

static double value_at(const struct group *group, enum role role, int quantity, double nanoseconds)
{
    double values[QUANTITIES];
    values[quantity] = NAN;
    evidence = estimate(&made_up->profile, group, band_at(nanoseconds), role, values);
    return values[quantity];
}

static double bytes_at(const struct group *group, double nanoseconds)
{
    return value_at(group, ROLE_TRAFFIC, QUANTITY_DRAM_READ, nanoseconds);
}

static double flops_at(const struct group *group, double nanoseconds)
{
    return value_at(group, ROLE_ARITHMETIC, ROOF_FP32, nanoseconds);
}

static struct group *start(void)
{
    made_up_reset();
    return made_up_group(0, 100, 0);
}

/* A launch under the traffic pass, between two uncounted ones of the same duration. */
static void count(struct group *group, double nanoseconds, double bytes)
{
    made_up_time(group, nanoseconds, 1);
    made_up_count(group, ROLE_TRAFFIC, QUALITY_WARM, nanoseconds, bytes);
    made_up_time(group, nanoseconds, 1);
}

static void a_sample_stands_only_for_launches_of_about_its_duration(void **state)
{
    (void)state;
    struct group *group = start();
    count(group, 1e5, 7e8);
    assert_near(bytes_at(group, 1.2e5), 7e8, 0);
    assert_near(evidence.distance, 0.14, 0.1);
    assert_true(isnan(bytes_at(group, 1.6e5)) && isnan(bytes_at(group, 0.6e5)));
    assert_true(evidence.taken == 1 && !evidence.used);
    assert_true(isnan(flops_at(group, 1e5)));
}

static void between_two_samples_the_work_follows_the_duration(void **state)
{
    (void)state;
    struct group *group = start();
    count(group, 1e5, 1e8);
    count(group, 1.6e5, 2.2e8);
    assert_near(bytes_at(group, 1.4e5), 1.8e8, 0.01);
    assert_true(evidence.varies);
    assert_near(bytes_at(group, 1e5), 1e8, 0);
}

static void a_slower_clock_changes_no_count(void **state)
{
    (void)state;
    struct group *group = start();
    count(group, 1e5, 123456789);
    count(group, 1.3e5, 123456789);
    assert_near(bytes_at(group, 1.2e5), 123456789, 0);
    assert_false(evidence.varies);
}

static void exact_counts_that_differ_a_little_are_extended_in_proportion(void **state)
{
    (void)state;
    struct group *group = start();
    made_up_count(group, ROLE_ARITHMETIC, QUALITY_WARM, 1.00e5, 1.00e9);
    made_up_count(group, ROLE_ARITHMETIC, QUALITY_WARM, 1.04e5, 1.04e9);
    double values[QUANTITIES];
    struct band band = {100, 1.15e5, 1.15e5, 1e5, 1.3e5, false};
    estimate(&made_up->profile, group, band, ROLE_ARITHMETIC, values);
    assert_near(values[ROOF_FP32], 1.15e9, 0.001);
}

static void bytes_that_differ_with_the_exact_counts_are_extended_too(void **state)
{
    (void)state;
    struct group *group = start();
    struct band band = {100, 1.15e5, 1.15e5, 1e5, 1.3e5, false};
    double values[QUANTITIES];
    made_up_count(group, ROLE_TRAFFIC, QUALITY_WARM, 1.00e5, 1.00e8);
    made_up_count(group, ROLE_TRAFFIC, QUALITY_WARM, 1.04e5, 1.04e8);
    estimate(&made_up->profile, group, band, ROLE_TRAFFIC, values);
    assert_true(values[QUANTITY_DRAM_READ] < 1.1e8);

    made_up_count(group, ROLE_ARITHMETIC, QUALITY_WARM, 1.00e5, 1.00e9);
    made_up_count(group, ROLE_ARITHMETIC, QUALITY_WARM, 1.04e5, 1.04e9);
    estimate(&made_up->profile, group, band, ROLE_TRAFFIC, values);
    assert_near(values[QUANTITY_DRAM_READ], 1.15e8, 0.001);
}

static void jitter_makes_no_slope(void **state)
{
    (void)state;
    struct group *group = start();
    count(group, 100000, 1.00e8);
    count(group, 100100, 1.02e8);
    assert_near(bytes_at(group, 1.2e5), 1.01e8, 0.01);
}

static void better_samples_replace_worse_ones(void **state)
{
    (void)state;
    struct group *group = start();
    made_up_count(group, ROLE_TRAFFIC, QUALITY_REPLAYED, 1e5, 3e8);
    made_up_count(group, ROLE_TRAFFIC, QUALITY_WARM, 1e5, 1e8);
    made_up_count(group, ROLE_TRAFFIC, QUALITY_COLD, 1e5, 2e8);
    assert_near(bytes_at(group, 1e5), 1e8, 0);
}

static void worse_samples_serve_where_the_better_ones_are_of_other_work(void **state)
{
    (void)state;
    struct group *group = start();
    made_up_count(group, ROLE_TRAFFIC, QUALITY_WARM, 1.0e5, 1.0e8);
    made_up_count(group, ROLE_TRAFFIC, QUALITY_COLD, 1.3e5, 1.3e8);
    double values[QUANTITIES];
    struct band band = {100, 1.2e5, 1.2e5, 1e5, 1.4e5, false};
    evidence = estimate(&made_up->profile, group, band, ROLE_TRAFFIC, values);
    assert_near(values[QUANTITY_DRAM_READ], 1.2e8, 0.01);
    assert_true(evidence.quality == QUALITY_COLD && evidence.distance == 0);
}

static void a_counted_launch_is_taken_to_last_as_long_as_its_neighbours(void **state)
{
    (void)state;
    struct group *group = start();
    made_up_time(group, 1e4, 1);
    struct sample *slowed = made_up_count(group, ROLE_TRAFFIC, QUALITY_WARM, 2e4, 1);
    struct sample *other_work = made_up_count(group, ROLE_TRAFFIC, QUALITY_WARM, 2e5, 1);
    made_up_time(group, 1e4, 1);
    assert_near(sample_duration(slowed), 1e4, 0);
    assert_near(sample_duration(other_work), 2e5, 0);
}

static void a_patched_launch_at_a_step_in_the_work_stands_for_neither_side(void **state)
{
    (void)state;
    struct group *group = start();
    made_up_time(group, 1e4, 5);
    made_up_count(group, ROLE_ARITHMETIC, QUALITY_WARM, NAN, 1);
    made_up_time(group, 1e6, 5);
    assert_true(isnan(flops_at(group, 1e4)) && isnan(flops_at(group, 1e6)));
}

static void the_time_of_a_twin_serves_only_where_no_other_does(void **state)
{
    (void)state;
    struct group *group = start();
    made_up_time(group, 1e4, 1);
    made_up_count(group, ROLE_ARITHMETIC, QUALITY_WARM, 5e5, 4e9)->slowdown = 4;
    made_up_time(group, 4e5, 1);
    assert_near(flops_at(group, 4.5e5), 4e9, 0);
    made_up_count(group, ROLE_ARITHMETIC, QUALITY_WARM, 5e5, 4.1e9)->slowdown = 4;
    made_up_time(group, 4.1e5, 1);
    flops_at(group, 4.5e5);
    assert_true(evidence.used == 1 && evidence.distance > 0.05);
}

static void jump_about(struct group *group, int launches)
{
    for (int i = 0; i < launches; i++)
        made_up_time(group, i % 2 ? 1.5e5 : 0.5e5, 1);
}

static void among_jumps_patched_launches_give_a_mean_without_the_warm_up(void **state)
{
    (void)state;
    struct group *group = start();
    made_up_time(group, 3000, 1);
    made_up_count(group, ROLE_ARITHMETIC, QUALITY_WARM, NAN, 1);
    made_up_time(group, 3000, 1);
    for (int i = 0; i < 2; i++) {
        jump_about(group, 300);
        made_up_count(group, ROLE_ARITHMETIC, QUALITY_WARM, NAN, i ? 1.5e9 : 0.5e9);
    }
    jump_about(group, 300);
    assert_near(flops_at(group, 1e5), 1e9, 0.01);
    assert_near(flops_at(group, 3000), 1, 0);
}

static void among_jumps_the_layers_around_a_twin_correct_the_luck_of_its_draw(void **state)
{
    (void)state;
    struct group *group = start();
    for (int i = 0; i < 40; i++) {
        double nanoseconds = i % 4 ? 1.5e5 : 0.5e5; /* Their mean is a quarter too large. */
        jump_about(group, 300);
        made_up_time(group, nanoseconds, 1);
        made_up_count(group, ROLE_ARITHMETIC, QUALITY_WARM, 2e5, 1e4 * nanoseconds)->slowdown = 2;
        made_up_time(group, nanoseconds, 1);
    }
    jump_about(group, 300);
    assert_near(flops_at(group, 1e5), 1e9, 0.01);
}

static void among_jumps_the_traffic_of_a_twin_serves_only_where_no_other_does(void **state)
{
    (void)state;
    struct group *group = start();
    jump_about(group, 300);
    made_up_count(group, ROLE_TRAFFIC, QUALITY_COLD, 2e5, 1.5e8)->slowdown = 2;
    jump_about(group, 300);
    assert_near(bytes_at(group, 1e5), 1.5e8, 0.01);
    made_up_count(group, ROLE_TRAFFIC, QUALITY_COLD, 1e5, 1e8);
    assert_near(bytes_at(group, 1e5), 1e8, 0);
}

static void a_library_kernel_lends_to_launches_of_the_same_shape_and_duration(void **state)
{
    (void)state;
    count(start(), 1e5, 5e8);
    struct group *other = made_up_group(0, 100, 1);
    assert_true(isnan(bytes_at(other, 1e5)));
    made_up->kernels[0].from_library = true;
    assert_near(bytes_at(other, 1.02e5), 5e8, 0);
    assert_true(evidence.borrowed && !evidence.scaled);
    assert_true(isnan(bytes_at(other, 1.2e5)));
    assert_true(isnan(bytes_at(made_up_group(0, 101, 1), 1e5)));
}

static void the_duration_of_a_short_kernel_is_no_evidence(void **state)
{
    (void)state;
    count(start(), 2000, 5e5);
    made_up->kernels[0].from_library = true;
    assert_true(isnan(bytes_at(made_up_group(0, 100, 1), 2000)));
}

static void sizes_that_never_repeat_are_scaled_from_near_ones(void **state)
{
    (void)state;
    struct group *group = start();
    count(group, 1e5, 1e8);
    struct group *near = made_up_group(0, 120, 0), *far = made_up_group(0, 200, 0);
    group->family->coarsened = true;
    assert_near(bytes_at(near, 1.15e5), 1.2e8, 1e-9);
    assert_true(evidence.scaled);
    assert_true(isnan(bytes_at(far, 1.15e5)));
}

static void a_metric_combines_as_its_name_says(void **state)
{
    (void)state;
    char *names[] = {"a.sum", "b.avg.pct_of_peak_sustained_elapsed", "c.max"};
    for (settings.metric_count = 0; settings.metric_count < 3; settings.metric_count++)
        settings.metrics[settings.metric_count] = names[settings.metric_count];
    struct group *group = start();
    made_up_count(group, ROLE_EXTRA, QUALITY_WARM, 1.0e5, 10);
    made_up_count(group, ROLE_EXTRA, QUALITY_WARM, 1.6e5, 70);
    const double expected[] = {50, 40, 70};
    for (int i = 0; i < 3; i++)
        assert_near(value_at(group, ROLE_EXTRA, QUANTITY_EXTRA + i, 1.4e5), expected[i], 0.01);
}

static void so_does_a_node_and_a_kernel_with_many_groups(void **state)
{
    (void)state;
    count(start(), 1e5, 5e8);
    struct group *node = made_up_group(0, 100, 1), *other = made_up_group(0, 100, 2);
    node->in_graph = true;
    assert_near(bytes_at(node, 1e5), 5e8, 0);
    assert_true(isnan(bytes_at(other, 1e5)));
    for (uint64_t argument = 3; argument < 8; argument++)
        made_up_group(0, 100, argument);
    assert_near(bytes_at(other, 1e5), 5e8, 0);
}

static void beside_other_streams_a_longer_duration_is_no_sign_of_more_work(void **state)
{
    (void)state;
    struct group *group = start();
    count(group, 1e5, 5e8);
    group->overlapped = 2;
    assert_near(bytes_at(group, 3e5), 5e8, 0);
    assert_near(evidence.distance, 0, 0);
}

static double interest_after(struct survey *survey, struct group *waiting, uint64_t launches)
{
    made_up->profile.now = waiting->last_seen + launches;
    survey->stands_until = 0;
    demand_survey(&made_up->profile, survey);
    return survey->of_setting[0].gain;
}

static void wish_for_traffic(struct survey *survey, struct group *group)
{
    struct situation now = {.offers = {{.roles = role_bit(ROLE_TRAFFIC)}}, .offer_count = 1};
    now.need.gain[ROLE_TRAFFIC] = 0.5;
    demand_record(survey, group, &now, (struct decision){.wished = role_bit(ROLE_TRAFFIC)});
}

static void a_group_keeps_a_setting_only_while_it_is_expected_back_soon(void **state)
{
    (void)state;
    struct survey survey = {0};
    struct group *group = start();
    wish_for_traffic(&survey, group);
    group->longest_gap = 700;
    assert_true(interest_after(&survey, group, 700) > 0);
    assert_true(interest_after(&survey, group, 900) == 0);
    group->longest_gap = 70000;
    assert_true(interest_after(&survey, group, 7000) > 0);
    assert_true(interest_after(&survey, group, 9000) == 0);
}

static void a_survey_visits_a_group_once_and_only_while_it_has_wishes(void **state)
{
    (void)state;
    struct survey survey = {0};
    struct group *group = start();
    for (int round = 0; round < 2; round++) {
        wish_for_traffic(&survey, group);
        wish_for_traffic(&survey, group);
        assert_near(interest_after(&survey, group, 0), 0.5, 0);
        demand_refuse(group, REASON_NOT_NEEDED);
        assert_near(interest_after(&survey, group, 0), 0, 0);
        assert_null(survey.wishing);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_stands_only_for_launches_of_about_its_duration),
        cmocka_unit_test(between_two_samples_the_work_follows_the_duration),
        cmocka_unit_test(a_slower_clock_changes_no_count),
        cmocka_unit_test(exact_counts_that_differ_a_little_are_extended_in_proportion),
        cmocka_unit_test(bytes_that_differ_with_the_exact_counts_are_extended_too),
        cmocka_unit_test(jitter_makes_no_slope),
        cmocka_unit_test(better_samples_replace_worse_ones),
        cmocka_unit_test(worse_samples_serve_where_the_better_ones_are_of_other_work),
        cmocka_unit_test(a_counted_launch_is_taken_to_last_as_long_as_its_neighbours),
        cmocka_unit_test(a_patched_launch_at_a_step_in_the_work_stands_for_neither_side),
        cmocka_unit_test(the_time_of_a_twin_serves_only_where_no_other_does),
        cmocka_unit_test(among_jumps_patched_launches_give_a_mean_without_the_warm_up),
        cmocka_unit_test(among_jumps_the_layers_around_a_twin_correct_the_luck_of_its_draw),
        cmocka_unit_test(among_jumps_the_traffic_of_a_twin_serves_only_where_no_other_does),
        cmocka_unit_test(a_library_kernel_lends_to_launches_of_the_same_shape_and_duration),
        cmocka_unit_test(the_duration_of_a_short_kernel_is_no_evidence),
        cmocka_unit_test(sizes_that_never_repeat_are_scaled_from_near_ones),
        cmocka_unit_test(a_metric_combines_as_its_name_says),
        cmocka_unit_test(so_does_a_node_and_a_kernel_with_many_groups),
        cmocka_unit_test(beside_other_streams_a_longer_duration_is_no_sign_of_more_work),
        cmocka_unit_test(a_group_keeps_a_setting_only_while_it_is_expected_back_soon),
        cmocka_unit_test(a_survey_visits_a_group_once_and_only_while_it_has_wishes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
