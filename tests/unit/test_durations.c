#include "collector/profile/durations.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

/* Launches of `usual` ns with 4 % of noise, of which each `period`th takes `unusual`. */
static struct durations series(int count, double usual, int period, double unusual)
{
    struct durations durations = {0};
    uint64_t seed = 4;
    for (int i = 0; i < count; i++)
        durations_add(&durations,
                      i % period ? usual * (0.98 + random_below(&seed, 400) / 1e4) : unusual);
    return durations;
}

static void the_median_of_a_few_is_exact(void **state)
{
    (void)state;
    struct durations durations = {0};
    assert_true(isnan(durations_median(&durations)));
    const double added[] = {900, 100, 300, 200}, medians[] = {900, 500, 300, 250};
    for (int i = 0; i < 4; i++) {
        durations_add(&durations, added[i]);
        assert_near(durations_median(&durations), medians[i], 0);
    }
}

static void count_and_sum_are_exact_and_the_sample_follows_the_whole_run(void **state)
{
    (void)state;
    struct durations durations = {0};
    for (int i = 1; i <= 100000; i++)
        durations_add(&durations, i);
    assert_int_equal(durations.count, 100000);
    assert_near(durations.sum_ns, 5000050000.0, 0);
    assert_near(durations_median(&durations), 50000, 0.3);
}

static void noise_and_a_cold_first_launch_are_no_spread(void **state)
{
    (void)state;
    for (int count = 1; count < 200; count++) {
        struct durations cold = series(count, 1e5, 1000, 1e6);
        assert_false(durations_spread(&cold));
    }
    struct durations tiny = series(100, 1500, 2, 4000);
    assert_false(durations_spread(&tiny));
}

static void two_sizes_of_work_are_a_spread(void **state)
{
    (void)state;
    for (int count = 4; count < 10000; count *= 2) {
        struct durations durations = series(count, 1e5, 2, 2e5);
        assert_true(durations_spread(&durations));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_median_of_a_few_is_exact),
        cmocka_unit_test(count_and_sum_are_exact_and_the_sample_follows_the_whole_run),
        cmocka_unit_test(noise_and_a_cold_first_launch_are_no_spread),
        cmocka_unit_test(two_sizes_of_work_are_a_spread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
