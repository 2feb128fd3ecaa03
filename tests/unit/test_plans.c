/*
 * Every chip's plan, from the real host library. What a plan must cover is read from the library's
 * own list of counters, not from roof's table. ROOF_CUPTI picks another library than the build's.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/libraries.h"
#include "collector/sources/plan.h"
#include "tests/unit/real_cupti.h"
#include "tests/unit/unit.h"

#define MAX_CHIPS 128
#define TENSOR_PREFIX "sm__ops_path_tensor_"
#define ARITHMETIC_PREFIX "smsp__sass_thread_inst_executed_op_"

/* For the Range Profiler CUPTI loads a library with RTLD_DEEPBIND, which sanitizers refuse. */
#ifdef ROOF_SANITIZED
#define BACKENDS 1
#else
#define BACKENDS 2
#endif

#define require(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("%s, %s back end: not so: %s", chip, plan->backend->name, #condition);        \
    } while (0)

static struct planned {
    const char *chip;
    const struct backend *backend;
    const struct plan *plan;
} planned[2 * MAX_CHIPS];
static size_t planned_count;

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_one_of(const char *chip, const char *list)
{
    return strstr(list, chip) != NULL;
}

/* CUPTI 12.4 lists these chips, but profiles none before Volta. */
static bool is_before_volta(const char *chip)
{
    return starts_with(chip, "GM") || starts_with(chip, "GP") || starts_with(chip, "T1") ||
           starts_with(chip, "T2");
}

static int make_plans(void **state)
{
    (void)state;
    const struct backend *backends[] = {&session_backend, &range_backend};
    struct names chips = real_cupti_chips();
    for (size_t b = 0; b < BACKENDS && (!b || real_cupti_answers()) && backends[b]->load(); b++) {
        for (size_t i = 0; i < chips.count && i < MAX_CHIPS; i++) {
            const char *chip = chips.at[i];
            /* The Range Profiler does not take Xavier. */
            if (!is_before_volta(chip) && !(b == 1 && strcmp(chip, "GV11B") == 0))
                planned[planned_count++] =
                    (struct planned){chip, backends[b], plan_make(backends[b], chip, NULL, 0)};
        }
    }
    return 0;
}

static void for_each_plan(void (*check)(const char *chip, const struct plan *plan))
{
    assert_true(planned_count >= 18);
    for (const struct planned *each = planned; each < planned + planned_count; each++) {
        if (each->plan)
            check(each->chip, each->plan);
        else
            fail_msg("%s has no plan on the %s back end", each->chip, each->backend->name);
    }
}

#define PLAN_TEST(name)                                                                            \
    static void check_##name(const char *chip, const struct plan *plan);                           \
    static void name(void **state)                                                                 \
    {                                                                                              \
        (void)state;                                                                               \
        for_each_plan(check_##name);                                                               \
    }                                                                                              \
    static void check_##name(const char *chip, const struct plan *plan)

static bool has_metric(const struct metric_set *set, const char *name)
{
    return metric_set_find(set, name) < set->count;
}

static const struct term *term_of(const struct plan *plan, const char *counter)
{
    for (const struct term *term = plan->terms; term < plan->terms + plan->term_count; term++) {
        if (starts_with(term->name, counter) && term->name[strlen(counter)] == '.')
            return term;
    }
    return NULL;
}

PLAN_TEST(each_pass_has_an_image_and_a_sentinel)
{
    for (size_t pass = 0; pass < plan->pass_count; pass++) {
        const struct metric_set *set = &plan->passes[pass].set;
        require(set->image && set->image_size > 0 && set->hardware_passes > 0);
        require(has_metric(set, set->patches_code ? PATCHED_SENTINEL : HARDWARE_SENTINEL));
        require(set->patches_code == !!(plan->patching & pass_bit(pass)));
    }
}

PLAN_TEST(each_term_stands_once_and_in_its_recipes)
{
    for (size_t i = 0; i < plan->term_count; i++) {
        const struct term *term = &plan->terms[i];
        bool tensor = plan->of_role[ROLE_TENSOR] & pass_bit(term->pass);
        require(has_metric(&plan->passes[term->pass].set, term->name));
        bool of_cause = plan_passes(plan, CAUSE_ROLES) & pass_bit(term->pass);
        require(has_metric(&plan->with_causes.set, term->name));
        require(has_metric(&plan->with_causes_without_tensor.set, term->name) == !tensor);
        require(has_metric(&plan->everything.set, term->name) == !of_cause);
        require(has_metric(&plan->without_tensor.set, term->name) == (!tensor && !of_cause));
        for (size_t earlier = 0; earlier < i; earlier++)
            require(strcmp(plan->terms[earlier].name, term->name) != 0);
    }
}

PLAN_TEST(a_kernel_without_tensor_work_takes_two_launches)
{
    require(plan->of_role[ROLE_TRAFFIC] == pass_bit(0));
    require(plan->of_role[ROLE_ARITHMETIC] == pass_bit(plan->pass_count - 1));
    require(plan->patching == plan->of_role[ROLE_ARITHMETIC] && !plan->replay_only);
    require(plan->passes[0].set.hardware_passes == 1);
    require(plan->passes[plan->pass_count - 1].set.hardware_passes == 1);
    require(plan->without_tensor.set.hardware_passes == 2);
}

/* Only the counters of Blackwell's UTC instructions can't be had in one pass. */
PLAN_TEST(a_tensor_pass_is_one_hardware_pass)
{
    for (size_t pass = 0; pass < plan->pass_count; pass++)
        require(plan->passes[pass].set.hardware_passes <= (starts_with(chip, "GB1") ? 2U : 1U));
}

PLAN_TEST(traffic_is_covered)
{
    bool shares_memory_with_cpu = is_one_of(chip, "GV11B GA10B GB10B GB20B");
    require(!plan->of_quantity[QUANTITY_DRAM_READ] == shares_memory_with_cpu);
    require(!plan->of_quantity[QUANTITY_DRAM_WRITE] == shares_memory_with_cpu);
    bool l2_unknown =
        is_one_of(chip, "GB20B") && roof_cupti_release(libraries.found.version) < 13000;
    require(!plan->of_quantity[QUANTITY_L2] == l2_unknown && plan->of_quantity[QUANTITY_L1]);
    require(plan->of_quantity[QUANTITY_DURATION] && plan->of_quantity[QUANTITY_CYCLES]);
    require(plan->of_quantity[QUANTITY_TENSOR_INSTRUCTIONS]);
    require(plan->of_quantity[QUANTITY_BRANCHES]);
    /* Their traffic pass has no room for it, with some or all releases. */
    require(plan->of_quantity[QUANTITY_L2_WRITTEN] || is_one_of(chip, "GV100 GV11B GA100 GB20B"));
    require(!(term_of(plan, "l1tex__m_l1tex2xbar_write_bytes") &&
              term_of(plan, "lts__t_sectors_op_write")));
}

PLAN_TEST(the_evidence_for_causes_takes_three_passes)
{
    require(__builtin_popcountll(plan_passes(plan, CAUSE_ROLES)) == 3);
    const enum quantity on_every_chip[] = {
        QUANTITY_ACTIVE_CYCLES,     QUANTITY_MOST_ACTIVE_CYCLES,  QUANTITY_OCCUPANCY,
        QUANTITY_WARP_INSTRUCTIONS, QUANTITY_THREAD_INSTRUCTIONS, QUANTITY_ISSUE_BUSY};
    for (size_t i = 0; i < sizeof on_every_chip / sizeof *on_every_chip; i++)
        require(plan->of_quantity[on_every_chip[i]]);
    for (int quantity = QUANTITY_ACTIVE_CYCLES; quantity < QUANTITY_EXTRA; quantity++)
        require(plan->of_quantity[quantity] || strcmp(chip, "GH100") != 0);
}

PLAN_TEST(half_arithmetic_on_the_tensor_pipe_is_taken_off)
{
    const char *borrowed = "sm__inst_executed_pipe_tensor_op_hmma_type_hfma2";
    const struct term *term = term_of(plan, borrowed);
    require(names_include(real_cupti_counters(chip), borrowed) ? term && term->weight == -1
                                                               : !term);
}

PLAN_TEST(each_arithmetic_instruction_has_its_weight)
{
    struct names counters = real_cupti_counters(chip);
    size_t found = 0;
    for (size_t i = 0; i < counters.count; i++) {
        char type, operation[4], rest[32];
        if (sscanf(counters.at[i], ARITHMETIC_PREFIX "%c%3s%31s", &type, operation, rest) != 3 ||
            !strchr("dfh", type) || !is_one_of(operation, "add mul fma") ||
            strcmp(rest + (*rest == '2'), "_pred_on") != 0)
            continue;
        const struct term *term = term_of(plan, counters.at[i]);
        int lanes = type == 'h' || *rest == '2' ? 2 : 1;
        int kind = type == 'd' ? ROOF_FP64 : type == 'f' ? ROOF_FP32 : ROOF_FP16;
        require(term && term->quantity == kind &&
                term->weight == lanes * (*operation == 'f' ? 2 : 1));
        found++;
    }
    require(found >= 9);
}

/* A tensor counter's name is op_A_src_B_dst_C_sparsity_D. A field that is left out means "any". */
struct tensor_counter {
    char fields[4][32];
};

static bool parse_tensor_counter(const char *name, struct tensor_counter *counter)
{
    static const char *const keys[] = {"_op_", "_src_", "_dst_", "_sparsity_"};
    if (!starts_with(name, TENSOR_PREFIX) || strstr(name, "realtime"))
        return false;
    const char *end = name + strcspn(name, ".");
    *counter = (struct tensor_counter){0};
    for (int field = 3; field >= 0; field--) {
        const char *key = strstr(name, keys[field]);
        if (!key)
            continue;
        const char *value = key + strlen(keys[field]);
        snprintf(counter->fields[field], sizeof *counter->fields, "%.*s", (int)(end - value),
                 value);
        end = key;
    }
    return true;
}

static bool includes(const char *whole_name, const struct tensor_counter *part)
{
    struct tensor_counter whole;
    bool included = parse_tensor_counter(whole_name, &whole);
    for (int field = 0; included && field < 4; field++)
        included = !*whole.fields[field] || strcmp(whole.fields[field], part->fields[field]) == 0;
    return included;
}

static bool is_finest(struct names counters, size_t index)
{
    struct tensor_counter other;
    for (size_t i = 0; i < counters.count; i++) {
        if (i != index && parse_tensor_counter(counters.at[i], &other) &&
            includes(counters.at[index], &other))
            return false;
    }
    return true;
}

/* -1 for the types that have no column. */
static int kind_of_source(const char *source)
{
    static const struct {
        const char *source;
        int kind;
    } kinds[] = {
        {"fp64", ROOF_TENSOR_FP64},
        {"tf32", ROOF_TENSOR_TF32},
        {"fp16", ROOF_TENSOR_FP16},
        {"fp16_bf16_tf32", ROOF_TENSOR_FP16}, /* Turing, which has only the first of these */
        {"bf16", ROOF_TENSOR_BF16},
        {"fp8", ROOF_TENSOR_FP8},
        {"fp4_fp6", ROOF_TENSOR_FP8},
        {"fp4_fp6_fp8", ROOF_TENSOR_FP8},
        {"fp4", ROOF_TENSOR_FP4},
        {"int8", ROOF_TENSOR_INT8},
        {"int4", -1},
        {"int1", -1},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(kinds[i].source, source) == 0)
            return kinds[i].kind;
    }
    fail_msg("a new tensor type: %s", source);
    return -1;
}

PLAN_TEST(each_tensor_operation_is_counted_exactly_once)
{
    struct names counters = real_cupti_counters(chip);
    size_t finest = 0;
    for (size_t i = 0; i < counters.count; i++) {
        struct tensor_counter counter;
        if (!parse_tensor_counter(counters.at[i], &counter) || !is_finest(counters, i))
            continue;
        int kind = kind_of_source(counter.fields[1]), times = 0;
        for (const struct term *term = plan->terms; term < plan->terms + plan->term_count; term++) {
            if (includes(term->name, &counter)) {
                require(term->quantity == kind && term->weight == 1);
                times++;
            }
        }
        if (times != (kind >= 0))
            fail_msg("%s counts %s %d times", chip, counters.at[i], times);
        finest++;
    }
    require(!plan->of_role[ROLE_TENSOR] == !finest);
    if (roof_cupti_release(libraries.found.version) >= 12040)
        require(!finest == is_one_of(chip, "TU116 TU117"));
}

static struct roof_gpu_spec spec_of(const char *chip)
{
    static const struct {
        const char *chip, *product;
        int major, minor;
    } chips[] = {
        {"GV100", "Tesla V100", 7, 0}, {"GV11B", "Xavier", 7, 2},  {"TU10", "Tesla T4", 7, 5},
        {"TU11", "T1000", 7, 5},       {"GA100", "A100", 8, 0},    {"GA10B", "Orin", 8, 7},
        {"GA10", "A10", 8, 6},         {"AD10", "L4", 8, 9},       {"GH100", "H100", 9, 0},
        {"GB10B", "Thor", 11, 0},      {"GB10", "B200", 10, 0},    {"GB110", "B300", 10, 3},
        {"GB20B", "GB10", 12, 1},      {"GB20", "RTX PRO", 12, 0},
    };
    for (size_t i = 0; i < sizeof chips / sizeof *chips; i++) {
        if (starts_with(chip, chips[i].chip))
            return (struct roof_gpu_spec){
                chips[i].product, chips[i].major, chips[i].minor, 1, 1000, 1000, 256};
    }
    fail_msg("%s is new: give it a compute capability here, and rates in ceilings.c", chip);
    return (struct roof_gpu_spec){.name = ""};
}

/* Work without a ceiling would leave its row without a verdict. */
PLAN_TEST(work_has_a_ceiling_exactly_if_it_has_a_counter)
{
    struct roof_gpu_spec spec = spec_of(chip);
    struct roof_ceilings ceilings = roof_ceilings_theoretical(&spec);
    const double *rate = ceilings.gflops_per_s;
    bool has_tensor_counters = roof_cupti_release(libraries.found.version) >= 12040;
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        /* These chips have no fp64 tensor cores, and run the instructions on the fp64 pipe. */
        if (kind == ROOF_TENSOR_FP64 && term_of(plan, "sm__inst_executed_pipe_fp64_op_dmma"))
            continue;
        if (has_tensor_counters || !roof_work_is_tensor(kind))
            require((rate[kind] > 0) == !!plan->of_quantity[kind]);
    }
    require(rate[ROOF_FP64] < rate[ROOF_FP32] && rate[ROOF_FP32] <= rate[ROOF_FP16]);
    require(!(rate[ROOF_TENSOR_FP64] < rate[ROOF_FP64]));
    for (int kind = ROOF_TENSOR_TF32; kind < ROOF_TENSOR_FP4; kind++)
        require(!(rate[kind] < rate[ROOF_FP32]) && !(rate[kind] > rate[kind + 1]));
    require(ceilings.gb_per_s[ROOF_L1] >= 64);
}

/* This plan was verified against kernels of known work. A change to it needs that again. */
static void the_gh100_plan_is_the_verified_one(void **state)
{
    (void)state;
    static const char *const passes[] = {
        ("gpu__time_duration dram__bytes_read dram__bytes_write lts__t_bytes l1tex__t_bytes "
         "sm__inst_executed_pipe_tensor sm__inst_executed_pipe_tensor_op_hmma_type_hfma2 "
         "l1tex__m_l1tex2xbar_write_bytes sm__cycles_elapsed "),
        "src_bf16_dst_fp32 src_fp8 op_hgmma_src_fp16 ",
        "op_hmma_src_fp16_dst_fp32 op_igmma_src_int8 ",
        "src_tf32_dst_fp32 ",
        "op_hmma_src_fp16_dst_fp16 src_fp64 ",
        "op_imma_src_int8_sparsity_off ",
        "op_imma_src_int8_sparsity_on ",
    };
    if (roof_cupti_release(libraries.found.version) < 12040)
        skip();
    size_t checked = 0;
    for (const struct planned *each = planned; each < planned + planned_count; each++) {
        for (size_t pass = 0; strcmp(each->chip, "GH100") == 0 && pass < 7; pass++, checked++) {
            const struct metric_set *set = &each->plan->passes[pass].set;
            char text[1024] = "";
            for (size_t i = pass > 0; i < set->count; i++) {
                const char *name = set->names[i] + (pass > 0 ? strlen(TENSOR_PREFIX) : 0);
                snprintf(text + strlen(text), sizeof text - strlen(text), "%.*s ",
                         (int)strcspn(name, "."), name);
            }
            assert_string_equal(text, passes[pass]);
        }
    }
    assert_true(checked >= 7);
}

static void extra_metrics_get_passes_of_their_own(void **state)
{
    (void)state;
    static const char *const extras[] = {"lts__t_sectors", "no__such_metric",
                                         "lts__t_sector_hit_rate.pct",
                                         "smsp__sass_inst_executed_op_shared"};
    static const struct plan *plan;
    plan = plan_make(&session_backend, "GA100", extras, 4);
    assert_non_null(plan);
    assert_string_equal(term_of(plan, "lts__t_sectors")->name, "lts__t_sectors.sum");
    assert_int_equal(plan->of_quantity[QUANTITY_EXTRA + 1], 0);
    assert_true(plan->of_quantity[QUANTITY_EXTRA + 2] & plan->of_role[ROLE_EXTRA] &
                ~plan->patching);
    assert_true(plan->of_quantity[QUANTITY_EXTRA + 3] & plan->of_role[ROLE_EXTRA] & plan->patching);
    assert_int_equal(plan->of_role[ROLE_TRAFFIC], 1);
    assert_int_equal(plan->of_role[ROLE_EXTRA] & plan->of_role[ROLE_ARITHMETIC], 0);
}

static void an_unknown_chip_has_no_plan_and_a_cause(void **state)
{
    (void)state;
    failure_take();
    assert_null(plan_make(&session_backend, "XY999", NULL, 0));
    assert_non_null(failure_take().call);
}

static void print_table(void)
{
    printf("%s\nchip   back end  tensor passes  passes of a full replay\n", libraries.found.path);
    for (const struct planned *each = planned; each < planned + planned_count; each++) {
        if (each->plan)
            printf("%-6s %-8s %14d %24u\n", each->chip, each->backend->name,
                   __builtin_popcountll(each->plan->of_role[ROLE_TENSOR]),
                   each->plan->everything.set.hardware_passes);
    }
}

int main(void)
{
    const char *problem = real_cupti_load();
    if (problem) {
        fprintf(stderr, "%s\n", problem);
        return 1;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pass_has_an_image_and_a_sentinel),
        cmocka_unit_test(each_term_stands_once_and_in_its_recipes),
        cmocka_unit_test(a_kernel_without_tensor_work_takes_two_launches),
        cmocka_unit_test(a_tensor_pass_is_one_hardware_pass),
        cmocka_unit_test(traffic_is_covered),
        cmocka_unit_test(the_evidence_for_causes_takes_three_passes),
        cmocka_unit_test(half_arithmetic_on_the_tensor_pipe_is_taken_off),
        cmocka_unit_test(each_arithmetic_instruction_has_its_weight),
        cmocka_unit_test(each_tensor_operation_is_counted_exactly_once),
        cmocka_unit_test(work_has_a_ceiling_exactly_if_it_has_a_counter),
        cmocka_unit_test(the_gh100_plan_is_the_verified_one),
        cmocka_unit_test(extra_metrics_get_passes_of_their_own),
        cmocka_unit_test(an_unknown_chip_has_no_plan_and_a_cause),
    };
    int failures = cmocka_run_group_tests(tests, make_plans, NULL);
    print_table();
    return failures;
}
