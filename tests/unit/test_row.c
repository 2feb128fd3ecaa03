#include <string.h>

#include "roofline/model/columns.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

/* A GPU of 1000 fp32, 500 fp64 and 8000 tensor GFLOP/s, with 100 GB/s to DRAM and 400 to L2. */
static struct roof_row row_of(double time_ns, double fp32, double dram_bytes)
{
    struct roof_row row = roof_row_empty();
    row.peak.gflops_per_s[ROOF_FP32] = 1000;
    row.peak.gflops_per_s[ROOF_FP64] = 500;
    row.peak.gflops_per_s[ROOF_TENSOR_BF16] = row.peak.gflops_per_s[ROOF_TENSOR_INT8] = 8000;
    row.peak.gb_per_s[ROOF_DRAM] = 100;
    row.peak.gb_per_s[ROOF_L2] = 400;
    row.time_ns = time_ns;
    row.work[ROOF_FP32] = fp32;
    row.dram_read_bytes = 0.75 * dram_bytes;
    row.dram_write_bytes = 0.25 * dram_bytes;
    return row;
}

static void expect_standing(struct roof_row row, double percent, const char *bound)
{
    roof_row_derive(&row);
    assert_string_equal(row.bound, bound);
    if (roof_known(percent))
        assert_near(row.roof_percent, percent, 1e-12);
    else
        assert_true(isnan(row.roof_percent));
}

static void the_columns_cover_every_field_once(void **state)
{
    (void)state;
    size_t without_column = sizeof(struct roof_ceilings) - offsetof(struct roof_ceilings, guessed);
    without_column += sizeof(struct roof_row) - offsetof(struct roof_row, metrics);
    assert_int_equal(roof_column_count * sizeof(double) + without_column, sizeof(struct roof_row));
    for (size_t i = 0; i < roof_column_count; i++) {
        assert_ptr_equal(roof_column_find(roof_columns[i].name), &roof_columns[i]);
        for (size_t earlier = 0; earlier < i; earlier++)
            assert_int_not_equal(roof_columns[earlier].offset, roof_columns[i].offset);
    }
    assert_ptr_equal(roof_column_find("Time_NS"), roof_column_find("time_ns"));
    assert_null(roof_column_find("time"));
}

static void nothing_follows_from_nothing(void **state)
{
    (void)state;
    struct roof_row row = roof_row_empty();
    roof_row_derive(&row);
    for (const struct roof_column *at = roof_columns; at < roof_columns + roof_column_count; at++)
        assert_true(at->type == ROOF_COLUMN_TEXT ? !*roof_column_text(at, &row)
                                                 : isnan(roof_column_number(at, &row)));
    assert_int_equal(roof_row_main_work(&row), -1);
}

static void sums_and_rates(void **state)
{
    (void)state;
    struct roof_row row = row_of(100, 2000, 8000);
    row.work[ROOF_FP64] = 2000;
    row.work[ROOF_TENSOR_INT8] = 16;
    roof_row_derive(&row);
    assert_near(row.flops, 4000, 0);
    assert_near(row.bytes[ROOF_DRAM], 8000, 0);
    assert_near(row.intensity, 0.5, 0);
    assert_near(row.gflops_per_s, 40, 0);
    assert_near(row.dram_gb_per_s, 80, 0);
    assert_near(row.peak_gflops_per_s, 4000.0 / 6, 1e-12);
}

static void the_nearer_roof_is_the_bound(void **state)
{
    (void)state;
    expect_standing(row_of(100, 1000, 8000), 80, "memory");
    expect_standing(row_of(100, 90000, 1000), 90, "compute");
    expect_standing(row_of(100, 1000, 2900), 29, "latency");
    expect_standing(row_of(100, 0, 5000), 50, "memory");
    expect_standing(row_of(100, 0, 12000), 120, "memory");
}

static void tensor_cores_work_beside_the_other_pipes(void **state)
{
    (void)state;
    struct roof_row row = row_of(100, 40000, 0);
    row.work[ROOF_TENSOR_BF16] = 240000;
    expect_standing(row, 40, "compute");
    assert_int_equal(roof_row_main_work(&row), ROOF_FP32);
    row.work[ROOF_TENSOR_INT8] = 320000;
    expect_standing(row, 70, "compute");
}

static void no_bytes_give_no_intensity(void **state)
{
    (void)state;
    struct roof_row row = row_of(100, 1000, 0);
    row.intensity = 5;
    roof_row_derive(&row);
    assert_true(isnan(row.intensity));
}

static void unknown_arithmetic_allows_a_verdict_only_near_the_memory_roof(void **state)
{
    (void)state;
    expect_standing(row_of(100, NAN, 9000), 90, "memory");
    expect_standing(row_of(100, NAN, 1000), NAN, "");
    struct roof_row without_ceiling = row_of(100, 0, 1000);
    without_ceiling.work[ROOF_TENSOR_FP8] = 1e6;
    expect_standing(without_ceiling, NAN, "");
    assert_int_equal(roof_row_main_work(&without_ceiling), ROOF_TENSOR_FP8);
}

static void without_dram_counts_the_roof_is_l2(void **state)
{
    (void)state;
    struct roof_row row = row_of(100, 1000, NAN);
    expect_standing(row, NAN, "");
    row.bytes[ROOF_L2] = 20000;
    expect_standing(row, 50, "memory");
}

static void no_time_gives_no_rates(void **state)
{
    (void)state;
    struct roof_row row = row_of(0, 1000, 1000);
    roof_row_derive(&row);
    assert_true(isnan(row.gflops_per_s) && isnan(row.dram_gb_per_s) && isnan(row.roof_percent));
    assert_near(row.intensity, 1, 0);
}

static void no_flops_of_some_types_are_not_no_flops(void **state)
{
    (void)state;
    struct roof_row row = row_of(100, 0, 1000);
    roof_row_derive(&row);
    assert_true(isnan(row.flops) && isnan(row.intensity) && isnan(row.gflops_per_s));
    row.flops = 0;
    roof_row_derive(&row);
    assert_near(row.intensity, 0, 0);
    row.flags = "partial";
    roof_row_derive(&row);
    assert_true(isnan(row.flops));
    memset(row.work, 0, sizeof row.work);
    roof_row_derive(&row);
    assert_near(row.flops, 0, 0);
}

static void totals_alone_are_enough(void **state)
{
    (void)state;
    struct roof_row row = row_of(100, NAN, NAN);
    row.flops = 60000;
    row.bytes[ROOF_DRAM] = 100;
    row.peak_gflops_per_s = 1000;
    expect_standing(row, 60, "compute");
}

static void complete_means_every_type_and_dram(void **state)
{
    (void)state;
    struct roof_row row = row_of(100, 0, 0);
    roof_row_derive(&row);
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        assert_false(roof_row_complete(&row));
        row.work[kind] = 0;
    }
    assert_true(roof_row_complete(&row));
    row.bytes[ROOF_DRAM] = NAN;
    assert_false(roof_row_complete(&row));
}

static void flags_are_whole_words(void **state)
{
    (void)state;
    struct roof_row row = {.flags = " above-roof  cold"};
    assert_true(roof_row_has_flag(&row, "cold") && roof_row_has_flag(&row, "above-roof"));
    assert_false(roof_row_has_flag(&row, "roof") || roof_row_has_flag(&row, "col"));
}

static void the_share_of_the_roof_is_rate_over_roofline(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 1000; round++) {
        struct roof_row row = row_of(1 + random_below(&seed, 1000), 1 + random_below(&seed, 100000),
                                     1 + random_below(&seed, 10000));
        row.work[ROOF_TENSOR_BF16] = random_below(&seed, 2) * 1e5;
        roof_row_derive(&row);
        double roofline = fmin(row.peak_gflops_per_s, row.intensity * row.peak.gb_per_s[ROOF_DRAM]);
        assert_near(row.roof_percent, 100 * row.gflops_per_s / roofline, 1e-9);
    }
}

static void fp64_tensor_work_without_its_unit_meets_the_fp64_roof(void **state)
{
    (void)state;
    struct roof_row row = row_of(1000, 0, 100);
    row.work[ROOF_TENSOR_FP64] = 400000;
    expect_standing(row, 80, "compute");
    assert_int_equal(roof_row_main_work(&row), ROOF_TENSOR_FP64);
}

static void a_roof_is_a_guess_only_if_a_ceiling_of_its_work_is(void **state)
{
    (void)state;
    struct roof_row row = roof_row_empty();
    row.flops = 100;
    assert_false(roof_row_roof_is_guessed(&row));
    row.peak.guessed = 1U << ROOF_FP64;
    assert_true(roof_row_roof_is_guessed(&row)); /* as for declared work, of no stated precision */
    row.work[ROOF_FP32] = 100;
    assert_false(roof_row_roof_is_guessed(&row));
    row.work[ROOF_TENSOR_FP64] = 1;
    assert_true(roof_row_roof_is_guessed(&row));
    row.flops = row.work[ROOF_FP32] = row.work[ROOF_TENSOR_FP64] = 0;
    assert_false(roof_row_roof_is_guessed(&row));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_roof_is_a_guess_only_if_a_ceiling_of_its_work_is),
        cmocka_unit_test(fp64_tensor_work_without_its_unit_meets_the_fp64_roof),
        cmocka_unit_test(the_columns_cover_every_field_once),
        cmocka_unit_test(nothing_follows_from_nothing),
        cmocka_unit_test(sums_and_rates),
        cmocka_unit_test(the_nearer_roof_is_the_bound),
        cmocka_unit_test(tensor_cores_work_beside_the_other_pipes),
        cmocka_unit_test(no_bytes_give_no_intensity),
        cmocka_unit_test(unknown_arithmetic_allows_a_verdict_only_near_the_memory_roof),
        cmocka_unit_test(without_dram_counts_the_roof_is_l2),
        cmocka_unit_test(no_time_gives_no_rates),
        cmocka_unit_test(no_flops_of_some_types_are_not_no_flops),
        cmocka_unit_test(totals_alone_are_enough),
        cmocka_unit_test(complete_means_every_type_and_dram),
        cmocka_unit_test(flags_are_whole_words),
        cmocka_unit_test(the_share_of_the_roof_is_rate_over_roofline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
