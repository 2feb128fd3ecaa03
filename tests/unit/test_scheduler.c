/*
 * Seeded programs are run past the scheduler. Counts reach it late, as they do from
 * a GPU. The tests hold for any sensible thresholds, and name no exact schedule.
 */
#include "collector/code/traits.h"
#include "collector/policy/scheduler.h"
#include "collector/profile/matching.h"
#include "tests/unit/made_up.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

#define WINDOW 32
#define SEEDS 12
#define MAX_STEP 200

struct call {
    size_t function;
    uint32_t blocks;
    uint64_t argument;
    struct work work;
};

static const struct plan *plan;

static struct run {
    struct scheduler scheduler;
    bool replay_is_unsafe;
    uint64_t counted, replays, restarts;
    struct sample {
        struct group *group;
        struct work work;
        enum quality quality;
    } window[WINDOW];
    size_t pending;
    int pass;
    struct call step[MAX_STEP];
    size_t step_length;
} run;

static void start(int mode)
{
    made_up_reset();
    run = (struct run){.scheduler = scheduler_make(mode, &made_up_grouping), .pass = -1};
    run.scheduler.plan = plan;
}

static void close_window(void)
{
    for (const struct sample *sample = run.window; sample < run.window + run.pending; sample++) {
        struct pass_tally *state = &sample->group->tally->passes[run.pass];
        state->pending = state->pending_warm = 0;
        made_up_count(plan, sample->group, &plan->passes[run.pass], sample->work, sample->quality);
    }
    run.pending = 0;
}

static bool patches(int pass)
{
    return pass < 0 || plan->patching & pass_bit((size_t)pass);
}

static void count_in_place(struct group *group, int pass, struct work work)
{
    assert_in_range(pass, 0, plan->pass_count - 1);
    if (pass != run.pass || run.pending == WINDOW)
        close_window();
    run.restarts += patches(pass) != patches(run.pass);
    run.pass = pass;
    run.counted++;
    assert_true(tally_prepare(plan, group));
    bool warm = group->launches > 1;
    run.window[run.pending++] =
        (struct sample){group, work, warm ? QUALITY_WARM : QUALITY_FIRST_LAUNCH};
    group->tally->passes[pass].pending++;
    group->tally->passes[pass].pending_warm += warm;
    if (!patches(pass))
        group->counted_ns = work.ns;
    scheduler_counted(&run.scheduler, pass);
}

static void replay(struct group *group, struct work work)
{
    close_window();
    run.pass = -1;
    run.replays++;
    made_up_count(plan, group, &plan->everything, work, QUALITY_REPLAYED);
    scheduler_counted(&run.scheduler, -1);
}

static struct group *launch(struct call call)
{
    struct scheduler *scheduler = &run.scheduler;
    struct group *group = made_up_group(call.function, call.blocks, call.argument);
    scheduler_observe(scheduler, group);
    if (scheduler->now - scheduler->last_counted == 8 * made_up_grouping.group_count)
        close_window();
    bool interested = scheduler_interested(scheduler, group);
    if (interested && scheduler_wants_replay(scheduler, group) && !run.replay_is_unsafe) {
        replay(group, call.work);
        return group;
    }
    int pass = interested ? scheduler_choose(scheduler, group) : -1;
    if (pass >= 0)
        count_in_place(group, pass, call.work);
    else
        made_up_time(group, call.work.ns);
    return group;
}

/* Every fifth kernel is a GEMM, of a type that it keeps. No two sizes do the same work. */
static struct call call_of(size_t function, uint32_t size)
{
    double amount = (double)((1 + function) << size);
    struct work work = {.ns = 3e3 * amount, .read = 1e6 * amount, .ffma = 1e5 * amount};
    if (function % 5 == 0) {
        made_up_functions[function].code.traits = TRAIT_TENSOR;
        double *types[] = {&work.bf16, &work.fp16, &work.tf32};
        *types[function % 3] = 1e8 * amount;
    }
    return (struct call){function, 128U << size, size, work};
}

/* From one kernel alone to a training step, in which some launches come several times. */
static void make_step(uint64_t seed)
{
    static const size_t lengths[] = {1, 2, 5, 20, 60, MAX_STEP};
    run.step_length = lengths[seed % 6];
    for (size_t i = 0; i < run.step_length; i++) {
        size_t function = random_below(&seed, 40);
        run.step[i] = call_of(function, random_below(&seed, 3));
    }
}

static void run_steps(size_t steps)
{
    for (size_t i = 0; i < steps * run.step_length; i++)
        launch(run.step[i % run.step_length]);
}

static void expect_exact_counts(struct call call)
{
    const struct group *group = made_up_group(call.function, call.blocks, call.argument);
    assert_near(tally_value(plan, group, QUANTITY_DRAM_READ), call.work.read, 1e-9);
    assert_near(tally_value(plan, group, ROOF_FP32), 2 * call.work.ffma, 1e-9);
    assert_near(tally_value(plan, group, ROOF_TENSOR_BF16), call.work.bf16, 1e-9);
    assert_near(tally_value(plan, group, ROOF_TENSOR_FP16), call.work.fp16, 1e-9);
    assert_near(tally_value(plan, group, ROOF_TENSOR_TF32), call.work.tf32, 1e-9);
}

static void expect_step_counted(void)
{
    close_window();
    for (size_t i = 0; i < run.step_length; i++)
        expect_exact_counts(run.step[i]);
}

static void every_repeated_group_ends_complete_and_timed(void **state)
{
    (void)state;
    for (int mode = ROOF_MODE_AUTO; mode <= ROOF_MODE_EVERY; mode++) {
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            start(mode);
            make_step(seed);
            run_steps(200);
            expect_step_counted();
            for (struct group *group = made_up_grouping.groups; group; group = group->next)
                assert_true(group->durations.count > 0 || mode == ROOF_MODE_EVERY);
            if (mode == ROOF_MODE_ROTATE || mode == ROOF_MODE_EVERY)
                assert_int_equal(run.replays, 0);
            assert_in_range(run.replays, 0, made_up_grouping.group_count);
            assert_in_range(run.restarts, 0, 8);
        }
    }
}

static void so_it_does_where_nothing_may_be_replayed_or_refined(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        start(ROOF_MODE_AUTO);
        run.replay_is_unsafe = run.scheduler.thrifty = true;
        make_step(seed);
        run_steps(200);
        expect_step_counted();
        assert_in_range(run.counted, 0, plan->pass_count * made_up_grouping.group_count);
    }
}

static void a_steady_program_is_left_alone_in_every_mode(void **state)
{
    (void)state;
    for (int mode = ROOF_MODE_AUTO; mode <= ROOF_MODE_EVERY; mode++) {
        for (uint64_t seed = 0; seed < SEEDS / 2; seed++) {
            start(mode);
            make_step(seed);
            size_t steps = 60000 / run.step_length;
            run_steps(steps);
            uint64_t counted = run.counted + run.replays;
            run_steps(steps);
            assert_int_equal(run.counted + run.replays, counted);
            if (mode != ROOF_MODE_EVERY)
                assert_in_range(counted, 1, 20 * made_up_grouping.group_count);
        }
    }
}

static void kernels_that_run_once_are_replayed_once(void **state)
{
    (void)state;
    static const int modes[] = {ROOF_MODE_AUTO, ROOF_MODE_REPLAY};
    for (size_t i = 0; i < 2; i++) {
        start(modes[i]);
        for (size_t function = 0; function < 20; function++) {
            launch(call_of(function, 1));
            expect_exact_counts(call_of(function, 1));
        }
        assert_int_equal(run.replays, 20);
    }
}

static void a_single_launch_that_is_not_replayed_keeps_a_time(void **state)
{
    (void)state;
    start(ROOF_MODE_ROTATE);
    for (size_t function = 0; function < 20; function++) {
        const struct group *group = launch(call_of(function, 1));
        assert_near(group_duration(plan, group), call_of(function, 1).work.ns, 1e-6);
    }
}

static void a_count_in_place_replaces_the_replay_of_a_heavy_kernel(void **state)
{
    (void)state;
    start(ROOF_MODE_AUTO);
    const struct group *group = NULL;
    for (int i = 0; i < 100; i++)
        group = launch(call_of(9, 2));
    close_window();
    assert_int_equal(run.replays, 1);
    assert_int_equal(tally_quality(plan, group, ROLE_TRAFFIC), QUALITY_WARM);
}

static void a_later_stage_is_counted_too(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        start(seed < SEEDS / 2 ? ROOF_MODE_AUTO : ROOF_MODE_ROTATE);
        make_step(seed);
        run_steps(200);
        run.step_length = 20;
        for (size_t i = 0; i < run.step_length; i++)
            run.step[i] = call_of(40 + i, 1);
        run_steps(200);
        expect_step_counted();
    }
}

static void a_group_of_a_loop_that_is_over_holds_no_pass(void **state)
{
    (void)state;
    start(ROOF_MODE_ROTATE);
    run.step_length = 25;
    for (size_t i = 0; i < run.step_length; i++)
        run.step[i] = call_of(1 + i + i / 4, 0);
    run_steps(2);
    launch(call_of(1, 2));
    run_steps(20);
    launch(call_of(1, 2));
    run.step_length = 1;
    for (size_t function = 41; function <= 42; function++) {
        run.step[0] = call_of(function, 2);
        run_steps(60);
        expect_step_counted();
    }
}

static void a_group_that_cannot_be_counted_holds_up_no_other(void **state)
{
    (void)state;
    start(ROOF_MODE_ROTATE);
    make_step(3);
    made_up_group(50, 256, 1)->obstacle = OBSTACLE_UNCOUNTABLE;
    for (int step = 0; step < 200; step++) {
        assert_null(launch(call_of(50, 1))->tally);
        run_steps(1);
    }
    expect_step_counted();
}

/* As in decoding: among steady kernels, one whose size grows and one with a step counter. */
static void launches_that_never_repeat_cost_little_and_find_a_source(void **state)
{
    (void)state;
    start(ROOF_MODE_AUTO);
    make_step(3);
    for (uint32_t token = 1; token <= 3000; token++) {
        double size = 100 + token;
        launch((struct call){
            61, 100 + token, token, {.ns = 300 * size, .read = 1e5 * size, .ffma = 1e4 * size}});
        launch((struct call){62, 256, token, {.ns = 2e4, .read = 1e7, .ffma = 1e6}});
        run_steps(1);
    }
    expect_step_counted();
    assert_in_range(run.restarts, 0, 40);
    assert_in_range(run.replays, 0, 50);
    assert_in_range(run.counted, 0, run.scheduler.now / 20);
    double covered_ns = 0, all_ns = 0;
    for (const struct group *group = made_up_grouping.groups; group; group = group->next) {
        bool covered = true;
        for (int kind = 0; kind < 2; kind++) {
            uint64_t passes = kind ? plan->patching : ~plan->patching;
            covered &= matching_covers(plan, group, passes);
        }
        all_ns += group->function >= &made_up_functions[61] ? group->durations.sum_ns : 0;
        covered_ns +=
            covered && group->function >= &made_up_functions[61] ? group->durations.sum_ns : 0;
    }
    assert_near(covered_ns, all_ns, 0.1);
}

static void run_steps_with(struct call call, int steps)
{
    for (int step = 0; step < steps; step++) {
        launch(call);
        run_steps(1);
    }
    close_window();
}

static void a_late_variant_gets_restarts_only_if_it_is_heavy_or_the_run_is_long(void **state)
{
    (void)state;
    start(ROOF_MODE_ROTATE);
    make_step(5);
    run_steps_with(call_of(41, 0), 100);
    uint64_t restarts = run.restarts;
    struct call light = {41, 1, 9, {.ns = 2e3, .read = 1e4, .ffma = 1e3}}, heavy = call_of(41, 6);
    run_steps_with(light, 300);
    assert_int_equal(run.restarts, restarts);
    run.scheduler.lavish = true;
    run_steps_with(light, 600);
    expect_exact_counts(light);
    run.scheduler.lavish = false;
    run_steps_with(heavy, 1000);
    expect_exact_counts(heavy);
}

static void work_that_depends_on_data_is_sampled_again_but_not_for_ever(void **state)
{
    (void)state;
    start(ROOF_MODE_ROTATE);
    uint64_t seed = 8;
    const struct group *group = NULL;
    for (int i = 0; i < 20000; i++) {
        double amount = 1 + random_below(&seed, 4);
        group = launch((struct call){
            1, 256, 0, {.ns = 1e5 * amount, .read = 1e8 * amount, .ffma = 1e7 * amount}});
    }
    close_window();
    assert_true(durations_spread(&group->durations) &&
                tally_spread(plan, group, ROLE_TRAFFIC) > 0.2);
    assert_near(tally_value(plan, group, QUANTITY_DRAM_READ), 2.5e8, 0.3);
    assert_in_range(run.counted, 4, 200);
}

int main(void)
{
    plan = made_up_plan(NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_repeated_group_ends_complete_and_timed),
        cmocka_unit_test(so_it_does_where_nothing_may_be_replayed_or_refined),
        cmocka_unit_test(a_steady_program_is_left_alone_in_every_mode),
        cmocka_unit_test(kernels_that_run_once_are_replayed_once),
        cmocka_unit_test(a_single_launch_that_is_not_replayed_keeps_a_time),
        cmocka_unit_test(a_count_in_place_replaces_the_replay_of_a_heavy_kernel),
        cmocka_unit_test(a_later_stage_is_counted_too),
        cmocka_unit_test(a_group_of_a_loop_that_is_over_holds_no_pass),
        cmocka_unit_test(a_group_that_cannot_be_counted_holds_up_no_other),
        cmocka_unit_test(launches_that_never_repeat_cost_little_and_find_a_source),
        cmocka_unit_test(a_late_variant_gets_restarts_only_if_it_is_heavy_or_the_run_is_long),
        cmocka_unit_test(work_that_depends_on_data_is_sampled_again_but_not_for_ever),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
