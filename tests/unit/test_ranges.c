/* The tree lives as long as the process, so each test has names of its own. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "collector/base/settings.h"
#include "collector/program/ranges.h"
#include "tests/unit/unit.h"

static const char domain[] = "a domain";

static const char *here(void)
{
    return ranges_path(ranges_position().range);
}

static struct position visit(const char *name)
{
    ranges_push(NULL, name);
    struct position position = ranges_position();
    ranges_pop(NULL);
    return position;
}

static struct range *visit_numbered(const char *name, int number)
{
    char numbered[64];
    snprintf(numbered, sizeof numbered, "%s %d", name, number);
    return visit(numbered).range;
}

static void pushes_nest_and_a_stray_pop_does_nothing(void **state)
{
    (void)state;
    assert_int_equal(ranges_pop(NULL), -1);
    assert_int_equal(ranges_push(NULL, "outer"), 0);
    assert_int_equal(ranges_push(NULL, "inner"), 1);
    assert_string_equal(here(), "outer/inner");
    assert_int_equal(ranges_pop(NULL), 1);
    assert_ptr_equal(visit("inner").range, visit("inner").range);
    assert_int_equal(ranges_pop(NULL), 0);
    assert_null(ranges_position().range);
}

static void domains_end_in_their_own_order(void **state)
{
    (void)state;
    ranges_push(domain, "library");
    assert_int_equal(ranges_push(NULL, "user"), 0);
    assert_string_equal(here(), "library/user");
    ranges_pop(domain);
    assert_string_equal(here(), "user");
    ranges_pop(NULL);
}

static void started_ranges_overlap_and_enclose_pushed_ones(void **state)
{
    (void)state;
    ranges_push(NULL, "pushed");
    uint64_t first = ranges_start("first"), second = ranges_start("second");
    assert_string_equal(here(), "first/second/pushed");
    ranges_end(first);
    ranges_end(first);
    assert_string_equal(here(), "second/pushed");
    ranges_end(second);
    assert_string_equal(here(), "pushed");
    ranges_pop(NULL);
}

static void any_depth_unwinds(void **state)
{
    (void)state;
    ranges_push(NULL, "floor");
    for (int depth = 1; depth < 100; depth++)
        assert_int_equal(ranges_push(NULL, "deep"), depth);
    for (int depth = 99; depth > 0; depth--)
        assert_int_equal(ranges_pop(NULL), depth);
    assert_string_equal(here(), "floor");
    ranges_pop(NULL);
}

static void *look_from_thread(void *name)
{
    prctl(PR_SET_NAME, name);
    return visit("op").range;
}

static const char *seen_by_thread(const char *name)
{
    pthread_t thread;
    void *range = NULL;
    assert_int_equal(pthread_create(&thread, NULL, look_from_thread, (void *)name), 0);
    pthread_join(thread, &range);
    return ranges_path(range);
}

static void only_autograd_threads_inherit_the_main_threads_ranges(void **state)
{
    (void)state;
    uint64_t epoch = ranges_start("epoch");
    ranges_push(NULL, "backward");
    assert_string_equal(seen_by_thread("worker"), "epoch/op");
    assert_string_equal(seen_by_thread("pt_autograd_0"), "epoch/backward/op");
    ranges_pop(NULL);
    ranges_end(epoch);
}

static void long_names_are_cut_and_serial_numbers_dropped(void **state)
{
    (void)state;
    char name[4 * MAX_RANGE_NAME] = "";
    memset(name, 'n', sizeof name - 1);
    assert_int_equal(strlen(ranges_path(visit(name).range)), MAX_RANGE_NAME);
    assert_string_equal(ranges_path(visit("aten::mm, seq = 7, op_id = 9").range), "aten::mm");
    assert_string_equal(ranges_path(visit("aten::mm, op_id = 10").range), "aten::mm");
}

static void a_few_numbered_names_stay_apart_and_many_become_one(void **state)
{
    (void)state;
    struct range *first = visit_numbered("step", 0);
    for (int i = 0; i < 3 * MAX_NUMBERED_RANGES; i++)
        visit_numbered("step", i % MAX_NUMBERED_RANGES);
    assert_string_equal(ranges_path(ranges_reported(first)), "step 0");
    struct range *merged = visit_numbered("step", 1000);
    assert_string_equal(ranges_path(merged), "step #");
    assert_ptr_equal(ranges_reported(first), merged);
    assert_ptr_equal(visit_numbered("step", 0), merged);
}

static void declared_work_adds_up_and_moves_with_its_range_once(void **state)
{
    (void)state;
    assert_false(ranges_declare(1, 1));
    struct range *inner[100];
    for (int i = 0; i < 100; i++) {
        char name[32];
        snprintf(name, sizeof name, "chosen batch %d", i);
        ranges_push(NULL, name);
        assert_true(ranges_declare(10, 1));
        inner[i] = visit("inside").range;
        ranges_pop(NULL);
    }
    for (int i = 0; i < 200; i++)
        assert_string_equal(ranges_path(ranges_reported(inner[i % 100])), "chosen batch #/inside");
    struct declared_work total = {0};
    assert_string_equal(ranges_path(ranges_declarer(ranges_reported(inner[0]), &total)),
                        "chosen batch #");
    assert_near(total.flops, 1000, 0);
    assert_near(total.bytes, 100, 0);
    assert_null(ranges_declarer(visit("undeclared").range, &total));
}

static void the_filter_takes_names_and_paths_and_all_inside_them(void **state)
{
    (void)state;
    assert_false(ranges_position().selected || visit("son").selected);
    ranges_push(NULL, "father");
    assert_false(ranges_position().selected);
    assert_true(visit("son").selected && visit("chosen").selected);
    ranges_pop(NULL);
    ranges_push(NULL, "chosen");
    assert_true(visit("anything").selected);
    ranges_pop(NULL);
}

static void the_filter_sees_the_number_of_a_merged_name(void **state)
{
    (void)state;
    for (int i = 0; i < 200; i++) {
        char name[32];
        snprintf(name, sizeof name, "turn %d", i);
        assert_int_equal(visit(name).selected, i == 150);
    }
}

static void names_that_never_repeat_end_in_one_range(void **state)
{
    (void)state;
    ranges_push(NULL, "requests");
    int distinct = 0;
    for (int i = 0; i < 2 * MAX_RANGES; i++) {
        char name[] = {(char)('a' + i % 26), (char)('a' + i / 26 % 26), (char)('A' + i / 676), 0};
        distinct += visit(name).range != ranges_overflow();
    }
    ranges_pop(NULL);
    assert_in_range(distinct, 100, MAX_RANGES / 2);
    assert_string_equal(ranges_path(visit("afterwards").range), "afterwards");
}

int main(void)
{
    clearenv();
    setenv("ROOF_NVTX", "^chosen|^father/son$|^turn 150$", 1);
    if (settings_load())
        return 2;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pushes_nest_and_a_stray_pop_does_nothing),
        cmocka_unit_test(domains_end_in_their_own_order),
        cmocka_unit_test(started_ranges_overlap_and_enclose_pushed_ones),
        cmocka_unit_test(any_depth_unwinds),
        cmocka_unit_test(only_autograd_threads_inherit_the_main_threads_ranges),
        cmocka_unit_test(long_names_are_cut_and_serial_numbers_dropped),
        cmocka_unit_test(a_few_numbered_names_stay_apart_and_many_become_one),
        cmocka_unit_test(declared_work_adds_up_and_moves_with_its_range_once),
        cmocka_unit_test(the_filter_takes_names_and_paths_and_all_inside_them),
        cmocka_unit_test(the_filter_sees_the_number_of_a_merged_name),
        cmocka_unit_test(names_that_never_repeat_end_in_one_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
