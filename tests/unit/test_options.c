#include <stdlib.h>
#include <string.h>

#include "roofline/model/options.h"
#include "tests/unit/unit.h"

static struct roof_options options;
static struct roof_option_error error;

static bool read_with(const char *variable, const char *value)
{
    for (size_t i = 0; i < roof_option_count; i++)
        unsetenv(roof_option_table[i].variable);
    setenv(variable, value, 1);
    return roof_options_from_environment(&options, &error);
}

static void expect_refusal(const char *variable, const char *value, const char *hint)
{
    if (read_with(variable, value))
        fail_msg("%s took \"%s\"", variable, value);
    assert_ptr_equal(strstr(error.message, variable), error.message);
    assert_non_null(strstr(error.message, hint));
}

static void an_empty_variable_means_the_default(void **state)
{
    (void)state;
    assert_true(read_with("ROOF_OUTPUT", ""));
    assert_string_equal(options.output, "roofline.csv");
    assert_int_equal(options.mode, ROOF_MODE_AUTO);
    assert_int_equal(options.backend, ROOF_BACKEND_AUTO);
    assert_true(options.replay_budget > 0 && options.delay == 0 && options.duration == 0);
    assert_false(options.kernels || options.metrics || options.quiet || options.require_counters);
}

static void software_goes_with_nothing_that_needs_counters(void **state)
{
    (void)state;
    static const char *const needs[] = {"ROOF_REQUIRE_COUNTERS", "ROOF_METRICS"};
    for (size_t i = 0; i < sizeof needs / sizeof *needs; i++) {
        assert_true(read_with("ROOF_SOURCE", "software"));
        setenv(needs[i], "1", 1);
        assert_false(roof_options_from_environment(&options, &error));
        assert_non_null(strstr(error.message, "ROOF_SOURCE=software"));
        assert_non_null(strstr(error.message, needs[i]));
        setenv("ROOF_SOURCE", "counters", 1);
        assert_true(roof_options_from_environment(&options, &error));
    }
}

static void no_two_options_share_a_name_or_a_field(void **state)
{
    (void)state;
    const struct roof_option *table = roof_option_table;
    for (const struct roof_option *one = table; one < table + roof_option_count; one++) {
        for (const struct roof_option *other = table; other < one; other++) {
            assert_string_not_equal(one->variable, other->variable);
            assert_string_not_equal(one->flag, other->flag);
            assert_true(one->offset != other->offset);
            assert_true(!one->letter || one->letter != other->letter);
        }
    }
}

static void choices_are_in_the_order_of_their_enums(void **state)
{
    (void)state;
    static const char *const modes[] = {
        [ROOF_MODE_AUTO] = "auto",   [ROOF_MODE_ROTATE] = "Rotate", [ROOF_MODE_REPLAY] = "replay",
        [ROOF_MODE_EVERY] = "EVERY", [ROOF_MODE_TIME] = "time",
    };
    for (int mode = 0; mode <= ROOF_MODE_TIME; mode++)
        assert_true(read_with("ROOF_MODE", modes[mode]) && options.mode == mode);
    assert_true(read_with("ROOF_BACKEND", "range") && options.backend == ROOF_BACKEND_RANGE);
    assert_true(read_with("ROOF_BACKEND", "session") && options.backend == ROOF_BACKEND_SESSION);
    expect_refusal("ROOF_MODE", "rot", "(--mode) takes auto|rotate|replay|every|time, not \"rot\"");
    expect_refusal("ROOF_MODE", "auto|rotate", "takes");
}

static void switches(void **state)
{
    (void)state;
    static const char *const words[] = {"0", "1", "no", "YES", "False", "true", "off", "on"};
    for (int i = 0; i < 8; i++)
        assert_true(read_with("ROOF_QUIET", words[i]) && options.quiet == i % 2);
    expect_refusal("ROOF_QUIET", "2", "1 or 0");
}

static void numbers(void **state)
{
    (void)state;
    assert_true(read_with("ROOF_DELAY", "2.5e-1") && options.delay == 0.25);
    static const char *const bad[] = {"-1", "2,5", "5s", "nan", "inf", "1e10", " "};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        expect_refusal("ROOF_DELAY", bad[i], "a number");
}

static void patterns_and_paths(void **state)
{
    (void)state;
    assert_true(read_with("ROOF_KERNELS", "^(gemm|conv)[0-9]+"));
    expect_refusal("ROOF_EXCLUDE", "gemm(", "regular expression");
    assert_true(read_with("ROOF_OUTPUT", "%h/%r-%p-100%%.csv"));
    expect_refusal("ROOF_OUTPUT", "%d.csv", "%p, %h, %r");
    expect_refusal("ROOF_OUTPUT", "100%", "%p, %h, %r");
}

static void metric_lists(void **state)
{
    (void)state;
    assert_true(read_with("ROOF_METRICS", "lts__t_sectors.sum, sm__cycles_active,"));
    expect_refusal("ROOF_METRICS", ",", "metric names");
    expect_refusal("ROOF_METRICS", "a|b", "metric names");
    char list[2 * ROOF_MAX_EXTRA_METRICS + 2] = "";
    for (int i = 0; i < 2 * ROOF_MAX_EXTRA_METRICS; i++)
        list[i] = i % 2 ? ',' : 'm';
    assert_true(read_with("ROOF_METRICS", list));
    list[2 * ROOF_MAX_EXTRA_METRICS] = 'm';
    expect_refusal("ROOF_METRICS", list, "1 to 32");
}

static void a_bad_value_is_shown_short_and_harmless(void **state)
{
    (void)state;
    expect_refusal("ROOF_MODE", "\033[2J\n", "\"\\x1b[2J\\x0a\"");
    char value[ROOF_MAX_OPTION_LENGTH + 2] = "";
    memset(value, 'x', sizeof value - 1);
    expect_refusal("ROOF_CUPTI", value, "at most 4000 bytes");
    assert_in_range(strlen(error.message), 1, 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_variable_means_the_default),
        cmocka_unit_test(software_goes_with_nothing_that_needs_counters),
        cmocka_unit_test(no_two_options_share_a_name_or_a_field),
        cmocka_unit_test(choices_are_in_the_order_of_their_enums),
        cmocka_unit_test(switches),
        cmocka_unit_test(numbers),
        cmocka_unit_test(patterns_and_paths),
        cmocka_unit_test(metric_lists),
        cmocka_unit_test(a_bad_value_is_shown_short_and_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
