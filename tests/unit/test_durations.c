#include <stdlib.h>

#include "collector/profile/durations.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

static struct band only_band(struct durations *durations)
{
    struct band band = durations_next_band(durations, &(size_t){0}, false);
    free(durations->buckets);
    return band;
}

/* Launches of `usual` ns with 4 % of noise, of which each `period`th takes `unusual`. */
static struct band series(int count, double usual, int period, double unusual)
{
    struct durations durations = {0};
    uint64_t seed = 4;
    for (int i = 0; i < count; i++)
        durations_add(&durations,
                      i % period ? usual * (0.98 + random_below(&seed, 400) / 1e4) : unusual, 1);
    return only_band(&durations);
}

static void the_median_of_a_few_is_exact(void **state)
{
    (void)state;
    const double added[] = {900, 100, 300, 200}, medians[] = {900, 500, 300, 250};
    assert_true(isnan(only_band(&(struct durations){0}).median_ns));
    for (int count = 1; count <= 4; count++) {
        struct durations durations = {0};
        for (int i = 0; i < count; i++)
            durations_add(&durations, added[i], 1);
        assert_near(only_band(&durations).median_ns, medians[count - 1], 0);
    }
}

static void count_and_mean_are_exact_and_the_median_is_within_a_percent(void **state)
{
    (void)state;
    struct durations durations = {0};
    for (int i = 100000; i > 0; i--)
        durations_add(&durations, i, 2);
    assert_in_range(durations.bucket_count, 100, 1000);
    struct band band = only_band(&durations);
    assert_near(band.count, 200000, 0);
    assert_near(band.mean_ns, 50000.5, 0);
    assert_near(band.median_ns, 50000, 0.01);
}

static void noise_and_a_cold_first_launch_do_not_vary(void **state)
{
    (void)state;
    for (int count = 1; count < 200; count++)
        assert_false(series(count, 1e5, 1000, 1e6).varies);
    assert_false(series(100, 1500, 2, 4000).varies);
}

static void two_sizes_of_work_vary(void **state)
{
    (void)state;
    for (int count = 4; count < 10000; count *= 2)
        assert_true(series(count, 1e5, 2, 2e5).varies);
}

static void only_a_wide_gap_ends_a_band(void **state)
{
    (void)state;
    struct durations durations = {0};
    const double added[] = {1000, 4000, 1e5, 1.9e5, 3.7e5, 8e5}, counts[] = {2, 3, 1, 0};
    for (int i = 0; i < 6; i++)
        durations_add(&durations, added[i], 1);
    for (size_t i = 0, next = 0; i < 4; i++)
        assert_near(durations_next_band(&durations, &next, true).count, counts[i], 0);
    assert_near(only_band(&durations).count, 6, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_median_of_a_few_is_exact),
        cmocka_unit_test(count_and_mean_are_exact_and_the_median_is_within_a_percent),
        cmocka_unit_test(noise_and_a_cold_first_launch_do_not_vary),
        cmocka_unit_test(two_sizes_of_work_vary),
        cmocka_unit_test(only_a_wide_gap_ends_a_band),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
