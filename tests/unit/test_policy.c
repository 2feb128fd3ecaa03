#include "collector/policy/policy.h"
#include "collector/thresholds.h"
#include "tests/unit/unit.h"

enum {
    REPLAY,
    PATCHED,
    TRAFFIC,
};

#define BOTH (role_bit(ROLE_TRAFFIC) | role_bit(ROLE_ARITHMETIC))

static struct interest others[MAX_SETTINGS];

/* The first launch of a program's only kernel, on an empty GPU. */
static struct situation first_launch(void)
{
    for (int i = 0; i < MAX_SETTINGS; i++)
        others[i] = (struct interest){.setup_seconds = 0.2};
    struct situation now = {
        ROOF_MODE_AUTO,
        .need.missing = BOTH,
        .offers = {{NULL, BOTH, -1, .cost = {0.2, 0.05, 2e8, 1e9}, .repeats = true},
                   {NULL, role_bit(ROLE_ARITHMETIC), PATCHED, .cost = {0.2, 0.01, 2e8, 0}},
                   {NULL, role_bit(ROLE_TRAFFIC), TRAFFIC, .cost = {0.2, 0.001, 2e8, 0}}},
        .offer_count = 3,
        .others = others,
        .setting = -1,
        .seconds_left = 10,
        .replay_seconds_left = 2,
        .free_device_bytes = 8e10,
        .free_host_bytes = 1e11,
    };
    now.need.gain[ROLE_TRAFFIC] = now.need.gain[ROLE_ARITHMETIC] = 0.1;
    return now;
}

static void expect(const struct situation *now, int setting, enum reason reason)
{
    struct decision decision = policy_decide(now);
    assert_int_equal(decision.action, ACTION_MEASURE);
    assert_int_equal(decision.offer.setting < 0 ? REPLAY : decision.offer.setting, setting);
    assert_int_equal(decision.reason, reason);
}

static void expect_nothing(const struct situation *now, enum reason reason)
{
    assert_int_equal(policy_decide(now).action, ACTION_NONE);
    assert_int_equal(policy_decide(now).reason, reason);
}

static void a_launch_is_replayed_unless_it_is_likely_to_return(void **state)
{
    (void)state;
    struct situation now = first_launch();
    expect(&now, REPLAY, REASON_NOT_NEEDED);
    now.likely_to_return = true;
    expect(&now, PATCHED, REASON_NOT_WORTH_IT);
    now.offers[REPLAY].is_only_way = true;
    expect(&now, REPLAY, REASON_NOT_NEEDED);
}

static void only_replay_mode_copies_the_gpu_to_the_host_and_only_if_it_fits(void **state)
{
    (void)state;
    struct situation now = first_launch();
    now.free_device_bytes = 1e9;
    expect(&now, PATCHED, REASON_NO_MEMORY);
    now.mode = ROOF_MODE_REPLAY;
    expect(&now, REPLAY, REASON_NOT_NEEDED);
    now.free_host_bytes = 9e8;
    expect(&now, PATCHED, REASON_NO_MEMORY);
    now.free_device_bytes = 1e8;
    expect_nothing(&now, REASON_NO_MEMORY);
}

static void no_single_action_overruns_a_budget(void **state)
{
    (void)state;
    struct situation now = first_launch();
    now.offers[REPLAY].cost.seconds = 1.9;
    expect(&now, PATCHED, REASON_BUDGET);
    assert_false(policy_decide(&now).beyond_budget);
    now.offers[PATCHED].cost.seconds = 9.9;
    expect(&now, TRAFFIC, REASON_BUDGET);
    assert_true(policy_decide(&now).beyond_budget);
    now.mode = ROOF_MODE_REPLAY;
    expect(&now, REPLAY, REASON_NOT_NEEDED);
}

static void the_weightiest_obstacle_is_the_reason(void **state)
{
    (void)state;
    struct situation now = first_launch();
    now.offers[REPLAY].obstacle = REASON_HOST_MEMORY;
    expect(&now, PATCHED, REASON_HOST_MEMORY);
    now.offers[PATCHED].obstacle = now.offers[TRAFFIC].obstacle = REASON_WAITS;
    expect_nothing(&now, REASON_WAITS);
}

static void light_groups_share_a_setup_that_none_is_worth_alone(void **state)
{
    (void)state;
    struct situation now = first_launch();
    now.need.gain[ROLE_TRAFFIC] = now.need.gain[ROLE_ARITHMETIC] = 0.005 / WORTH_SECONDS;
    expect_nothing(&now, REASON_NOT_WORTH_IT);
    assert_int_equal(policy_decide(&now).wished, role_bit(ROLE_TRAFFIC));
    others[TRAFFIC].gain = 0.2 / WORTH_SECONDS;
    expect(&now, TRAFFIC, REASON_NOT_WORTH_IT);
}

static void a_long_run_makes_more_worth_its_cost(void **state)
{
    (void)state;
    struct situation now = first_launch();
    now.offer_count = 1;
    now.need.gain[ROLE_TRAFFIC] = now.need.gain[ROLE_ARITHMETIC] = 0.02 / WORTH_SECONDS;
    expect_nothing(&now, REASON_NOT_WORTH_IT);
    now.run_seconds = 2 * WORTH_SECONDS;
    expect(&now, REPLAY, REASON_NOT_NEEDED);
}

/* The counters are set for patched code, which this group has had. */
static struct situation lacking_traffic(void)
{
    struct situation now = first_launch();
    now.likely_to_return = true;
    now.setting = PATCHED;
    now.need.missing = role_bit(ROLE_TRAFFIC);
    now.need.gain[ROLE_ARITHMETIC] = others[PATCHED].setup_seconds = 0;
    now.offers[PATCHED].cost.setup_seconds = 0;
    return now;
}

static void a_setting_stays_while_other_groups_lack_it(void **state)
{
    (void)state;
    struct situation now = lacking_traffic();
    others[PATCHED].gain = 0.01;
    expect(&now, TRAFFIC, REASON_NOT_WORTH_IT);
    others[PATCHED].lacking = true;
    expect_nothing(&now, REASON_NOT_YET);
    assert_true(policy_decide(&now).ask_again);
}

static void only_a_dominant_group_changes_the_setting_while_kernels_may_come(void **state)
{
    (void)state;
    struct situation now = lacking_traffic();
    now.more_kernels_may_come = true;
    expect_nothing(&now, REASON_NOT_YET);
    now.need.gain[ROLE_TRAFFIC] = DOMINANT_SHARE;
    expect(&now, TRAFFIC, REASON_NOT_WORTH_IT);
}

static void a_counted_launch_is_followed_by_one_that_is_not(void **state)
{
    (void)state;
    struct situation now = lacking_traffic();
    now.need.pausing = role_bit(ROLE_TRAFFIC);
    expect_nothing(&now, REASON_NOT_YET);
    assert_int_equal(policy_decide(&now).wished, role_bit(ROLE_TRAFFIC));
}

static void missing_counts_go_before_a_cheaper_further_sample(void **state)
{
    (void)state;
    struct situation now = lacking_traffic();
    now.need.gain[ROLE_ARITHMETIC] = 0.5;
    expect(&now, TRAFFIC, REASON_NOT_WORTH_IT);
}

static void a_window_is_read_once_no_group_wants_its_setting(void **state)
{
    (void)state;
    struct situation now = lacking_traffic();
    now.need = (struct need){.unread = true};
    assert_int_equal(policy_decide(&now).action, ACTION_READ);
    others[PATCHED].gain = 0.01;
    expect_nothing(&now, REASON_NOT_NEEDED);
}

static void a_twin_that_is_always_wanted_does_not_keep_a_pass_waiting(void **state)
{
    (void)state;
    struct situation now = lacking_traffic();
    now.need.missing = 0;
    now.need.gain[ROLE_ARITHMETIC] = 0.1;
    now.offers[PATCHED].setting = -1;
    expect(&now, TRAFFIC, REASON_NOT_WORTH_IT);
}

static void busy_counters_are_asked_for_again_at_once(void **state)
{
    (void)state;
    struct situation now = lacking_traffic();
    now.offers[TRAFFIC].obstacle = REASON_BUSY;
    assert_true(policy_decide(&now).ask_again);
    now.offers[TRAFFIC].obstacle = REASON_WAITS;
    assert_false(policy_decide(&now).ask_again);
}

static void the_reference_takes_a_pass_on_every_launch_while_any_group_needs_it(void **state)
{
    (void)state;
    struct situation now = lacking_traffic();
    now.need = (struct need){0};
    others[PATCHED].gain = 1e-6;
    expect_nothing(&now, REASON_NOT_NEEDED);
    now.mode = ROOF_MODE_EVERY;
    expect(&now, PATCHED, REASON_NOT_NEEDED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_is_replayed_unless_it_is_likely_to_return),
        cmocka_unit_test(only_replay_mode_copies_the_gpu_to_the_host_and_only_if_it_fits),
        cmocka_unit_test(no_single_action_overruns_a_budget),
        cmocka_unit_test(the_weightiest_obstacle_is_the_reason),
        cmocka_unit_test(light_groups_share_a_setup_that_none_is_worth_alone),
        cmocka_unit_test(a_long_run_makes_more_worth_its_cost),
        cmocka_unit_test(a_setting_stays_while_other_groups_lack_it),
        cmocka_unit_test(only_a_dominant_group_changes_the_setting_while_kernels_may_come),
        cmocka_unit_test(a_counted_launch_is_followed_by_one_that_is_not),
        cmocka_unit_test(missing_counts_go_before_a_cheaper_further_sample),
        cmocka_unit_test(a_window_is_read_once_no_group_wants_its_setting),
        cmocka_unit_test(a_twin_that_is_always_wanted_does_not_keep_a_pass_waiting),
        cmocka_unit_test(busy_counters_are_asked_for_again_at_once),
        cmocka_unit_test(the_reference_takes_a_pass_on_every_launch_while_any_group_needs_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
