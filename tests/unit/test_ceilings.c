/* Theoretical ceilings beside NVIDIA's data sheets, whose figures are for dense operands here. */
#include "roofline/model/ceilings.h"
#include "tests/unit/unit.h"

/* Data sheets round to two or three digits. */
#define ROUNDING 0.015

struct sheet {
    struct roof_gpu_spec gpu;
    double dram_gb_per_s;
    double tflops[ROOF_WORK_KINDS]; /* 0 where there is no such unit */
};

static void compare(const struct sheet *sheet)
{
    struct roof_ceilings ceilings = roof_ceilings_theoretical(&sheet->gpu);
    assert_near(ceilings.gb_per_s[ROOF_DRAM], sheet->dram_gb_per_s, ROUNDING);
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (sheet->tflops[kind] > 0)
            assert_near(ceilings.gflops_per_s[kind] / 1e3, sheet->tflops[kind], ROUNDING);
        else
            assert_true(isnan(ceilings.gflops_per_s[kind]));
    }
    assert_true(isnan(ceilings.gb_per_s[ROOF_L2]));
}

static void v100(void **state)
{
    (void)state;
    compare(&(struct sheet){
        {"Tesla V100-SXM2-16GB", 7, 0, 80, 1530, 877, 4096}, 900, {7.8, 15.7, 31.4, 0, 0, 125}});
}

static void t4(void **state)
{
    (void)state;
    compare(&(struct sheet){
        {"Tesla T4", 7, 5, 40, 1590, 5001, 256}, 320, {0.254, 8.1, 16.2, 0, 0, 65, 0, 0, 0, 130}});
}

static void a100(void **state)
{
    (void)state;
    compare(&(struct sheet){{"NVIDIA A100-SXM4-40GB", 8, 0, 108, 1410, 1215, 5120},
                            1555,
                            {9.7, 19.5, 78, 19.5, 156, 312, 312, 0, 0, 624}});
}

static void l4(void **state)
{
    (void)state;
    compare(&(struct sheet){{"NVIDIA L4", 8, 9, 58, 2040, 6251, 192},
                            300,
                            {0.473, 30.3, 30.3, 0, 60, 121, 121, 242.5, 0, 242.5}});
}

/* The sheet takes the narrow tensor types at 1830 MHz, and roof at the highest clock. */
static void h100(void **state)
{
    (void)state;
    const double clock = 1980.0 / 1830;
    compare(&(struct sheet){{"NVIDIA H100 80GB HBM3", 9, 0, 132, 1980, 2619, 5120},
                            3350,
                            {33.5, 66.9, 133.8, 66.9, 494.7 * clock, 989.4 * clock, 989.4 * clock,
                             1978.9 * clock, 0, 1978.9 * clock}});
}

static double rate(const char *name, int major, int minor, int kind)
{
    struct roof_gpu_spec gpu = {name, major, minor, 1, 1000, 1000, 256};
    return roof_ceilings_theoretical(&gpu).gflops_per_s[kind];
}

static void small_turing_chips_have_no_tensor_cores(void **state)
{
    (void)state;
    assert_near(rate("NVIDIA T4", 7, 5, ROOF_TENSOR_FP16), 1024, 0);
    const char *without[] = {"NVIDIA GeForce GTX 1660", "NVIDIA T400", "Quadro T2000",
                             "NVIDIA GeForce MX450"};
    const char *with[] = {"Quadro RTX 8000", "NVIDIA TITAN RTX", "NVIDIA T4G", "GRID T4-4Q"};
    for (size_t i = 0; i < 4; i++) {
        assert_true(isnan(rate(without[i], 7, 5, ROOF_TENSOR_FP16)));
        assert_near(rate(without[i], 7, 5, ROOF_FP32), 128, 0);
        assert_near(rate(with[i], 7, 5, ROOF_TENSOR_FP16), 1024, 0);
    }
}

/* With fp32 sums, at the clock that each product is rated at. */
static void products_of_one_generation_differ(void **state)
{
    (void)state;
    static const struct {
        struct roof_gpu_spec gpu;
        double tflops[ROOF_WORK_KINDS - ROOF_TENSOR_TF32]; /* tf32, fp16, bf16, fp8, fp4, int8 */
    } products[] = {
        {{"NVIDIA GeForce RTX 2080 Ti", 7, 5, 68, 1635, 0, 0}, {0, 56.9, 0, 0, 0, 227.7}},
        {{"NVIDIA TITAN RTX", 7, 5, 72, 1770, 0, 0}, {0, 130.5, 0, 0, 0, 261}},
        {{"Quadro RTX 5000", 7, 5, 48, 1815, 0, 0}, {0, 89.2, 0, 0, 0, 178.4}},
        {{"NVIDIA A800-SXM4-80GB", 8, 0, 108, 1410, 0, 0}, {156, 312, 312, 0, 0, 624}},
        {{"NVIDIA A10", 8, 6, 72, 1695, 0, 0}, {62.5, 125, 125, 0, 0, 250}},
        {{"NVIDIA A10G", 8, 6, 80, 1710, 0, 0}, {35, 70, 70, 0, 0, 140}},
        {{"NVIDIA RTX A6000", 8, 6, 84, 1800, 0, 0}, {77.4, 154.8, 154.8, 0, 0, 309.7}},
        {{"NVIDIA GeForce RTX 3090", 8, 6, 82, 1695, 0, 0}, {35.6, 71, 71, 0, 0, 284}},
        {{"NVIDIA L20", 8, 9, 92, 2520, 0, 0}, {59.8, 119.5, 119.5, 239, 0, 239}},
        {{"NVIDIA L40", 8, 9, 142, 2490, 0, 0}, {90.5, 181, 181, 362, 0, 362}},
        {{"NVIDIA L40-48Q", 8, 9, 142, 2490, 0, 0}, {90.5, 181, 181, 362, 0, 362}},
        {{"NVIDIA L40S", 8, 9, 142, 2520, 0, 0}, {183, 362, 362, 733, 0, 733}},
        {{"NVIDIA RTX 6000 Ada Generation", 8, 9, 142, 2505, 0, 0}, {182, 364, 364, 728, 0, 728}},
        {{"NVIDIA GeForce RTX 4090", 8, 9, 128, 2520, 0, 0}, {82.6, 165.2, 165.2, 330.3, 0, 660.6}},
        {{"NVIDIA H20", 9, 0, 78, 1830, 0, 0}, {74, 148, 148, 296, 0, 296}},
        {{"NVIDIA H20-3e", 9, 0, 78, 1830, 0, 0}, {74, 148, 148, 296, 0, 296}},
        {{"NVIDIA H200", 9, 0, 132, 1830, 0, 0}, {495, 989, 989, 1979, 0, 1979}},
        {{"NVIDIA H800", 9, 0, 132, 1830, 0, 0}, {495, 989, 989, 1979, 0, 1979}},
        {{"NVIDIA GeForce RTX 5090", 12, 0, 170, 2407, 0, 0},
         {104.8, 209.5, 209.5, 419, 1676, 838}},
        {{"NVIDIA RTX PRO 6000 Blackwell", 12, 0, 188, 2617, 0, 0},
         {251.9, 503.8, 503.8, 1007.6, 2015.2, 1007.6}},
    };
    for (size_t i = 0; i < sizeof products / sizeof *products; i++) {
        struct roof_ceilings ceilings = roof_ceilings_theoretical(&products[i].gpu);
        assert_int_equal(ceilings.guessed, 0);
        for (int kind = ROOF_TENSOR_TF32; kind < ROOF_WORK_KINDS; kind++)
            assert_near(fmax(ceilings.gflops_per_s[kind] / 1e3, 0),
                        products[i].tflops[kind - ROOF_TENSOR_TF32], ROUNDING);
    }
}

static void some_export_models_lack_fast_fp64(void **state)
{
    (void)state;
    for (int kind = ROOF_FP64; kind <= ROOF_TENSOR_FP64; kind += ROOF_TENSOR_FP64) {
        assert_near(rate("NVIDIA H20", 9, 0, kind) * 78 * 1.98, 1000, 0.05);
        assert_near(rate("NVIDIA H800", 9, 0, kind) * 132 * 1.98, 1000, 0.05);
        assert_near(rate("NVIDIA A800 80GB PCIe", 8, 0, kind), rate("NVIDIA A100", 8, 0, kind), 0);
    }
}

static void an_unknown_product_gets_its_generations_rates_as_a_guess(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        int major, minor;
    } unknown[] = {
        {"NVIDIA H20Z", 9, 0},
        {"NVIDIA L40", 9, 0},
        {"NVIDIA L40G", 8, 9},
        {"NVIDIA XL4", 8, 9},
        {"NVIDIA GeForce RTX 5090 D v2", 12, 0},
    };
    for (size_t i = 0; i < sizeof unknown / sizeof *unknown; i++) {
        struct roof_gpu_spec gpu = {
            unknown[i].name, unknown[i].major, unknown[i].minor, 1, 1000, 0, 0};
        struct roof_ceilings ceilings = roof_ceilings_theoretical(&gpu);
        for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
            assert_int_equal(ceilings.guessed >> kind & 1, ceilings.gflops_per_s[kind] > 0);
    }
    struct roof_ceilings ceilings =
        roof_ceilings_theoretical(&(struct roof_gpu_spec){"", 9, 0, 1, 1000, 0, 0});
    struct roof_ceilings measured = roof_ceilings_unknown();
    assert_near(ceilings.gflops_per_s[ROOF_TENSOR_BF16], 4096, 0);
    unsigned before = ceilings.guessed;
    measured.gflops_per_s[ROOF_TENSOR_BF16] = 1000;
    roof_ceilings_take_measured(&ceilings, &measured);
    assert_int_equal(ceilings.guessed, before & ~(1U << ROOF_TENSOR_BF16));
}

static const struct roof_gpu_spec geforce = {
    "NVIDIA GeForce RTX 4090", 8, 9, 128, 2520, 10501, 384};
static const struct roof_gpu_spec hopper = {"NVIDIA H200", 9, 0, 132, 1980, 3201, 6016};

static void expect_gains(const struct roof_gpu_spec *spec, struct roof_kernel_facts facts,
                         const double *gains)
{
    struct roof_ceilings gpu = roof_ceilings_theoretical(spec),
                         own = roof_ceilings_of_kernel(&gpu, facts);
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++)
        assert_near(fmax(own.gflops_per_s[kind] / gpu.gflops_per_s[kind], 0), gains[kind], 1e-12);
}

/* A gain of 0 stands for a unit that the GPU lacks. */
static void sparse_work_and_fast_sums_raise_a_kernels_roof(void **state)
{
    (void)state;
    struct roof_kernel_facts plain = {0}, sparse = {.sparse = true}, fast = {.fast_sums = true};
    expect_gains(&hopper, plain, (double[]){1, 1, 1, 1, 1, 1, 1, 1, 0, 1});
    expect_gains(&hopper, fast, (double[]){1, 1, 1, 1, 1, 1, 1, 1, 0, 1});
    expect_gains(&hopper, sparse, (double[]){1, 1, 1, 1, 2, 2, 2, 2, 0, 2});
    expect_gains(&geforce, fast, (double[]){1, 1, 1, 0, 1, 2, 1, 2, 0, 1});
    expect_gains(&geforce, (struct roof_kernel_facts){true, true, 0.5},
                 (double[]){0.5, 0.5, 0.5, 0, 1, 2, 1, 2, 0, 1});
}

static void few_sms_also_lower_the_bandwidths(void **state)
{
    (void)state;
    struct roof_ceilings gpu = roof_ceilings_theoretical(&hopper);
    struct roof_ceilings half =
        roof_ceilings_of_kernel(&gpu, (struct roof_kernel_facts){.sm_share = 0.5});
    assert_near(half.gb_per_s[ROOF_L1], 66 * 128 * 1.98, 1e-12);
    assert_near(half.gb_per_s[ROOF_DRAM], gpu.gb_per_s[ROOF_DRAM], 0);
    assert_true(isnan(half.gb_per_s[ROOF_L2]));
    gpu.gb_per_s[ROOF_L2] = 20000;
    struct roof_ceilings few =
        roof_ceilings_of_kernel(&gpu, (struct roof_kernel_facts){.sm_share = 8.0 / 132});
    assert_near(few.gb_per_s[ROOF_DRAM], 8 * 64 * 1.98, 1e-12);
    assert_near(few.gb_per_s[ROOF_L2], 8 * 64 * 1.98, 1e-12);
    const double whole[] = {0, 1, 2, NAN};
    for (size_t i = 0; i < 4; i++) {
        struct roof_ceilings all =
            roof_ceilings_of_kernel(&gpu, (struct roof_kernel_facts){.sm_share = whole[i]});
        assert_memory_equal(all.gb_per_s, gpu.gb_per_s, sizeof gpu.gb_per_s);
    }
}

static void thor_has_two_numbers(void **state)
{
    (void)state;
    assert_near(rate("Thor", 10, 1, ROOF_FP32), rate("Thor", 11, 0, ROOF_FP32), 0);
    assert_near(rate("Thor", 10, 1, ROOF_TENSOR_FP4), rate("Thor", 11, 0, ROOF_TENSOR_FP4), 0);
}

static void a_new_generation_has_no_rates(void **state)
{
    (void)state;
    struct roof_ceilings future =
        roof_ceilings_theoretical(&(struct roof_gpu_spec){"X", 99, 0, 10, 1000, 1000, 256});
    assert_near(future.gb_per_s[ROOF_DRAM], 64, 0);
    assert_true(isnan(future.gflops_per_s[ROOF_FP32]) && isnan(future.gb_per_s[ROOF_L1]));
    struct roof_ceilings no_clocks =
        roof_ceilings_theoretical(&(struct roof_gpu_spec){"X", 9, 0, 10, 0, 0, 256});
    assert_true(isnan(no_clocks.gb_per_s[ROOF_DRAM]) && isnan(no_clocks.gflops_per_s[ROOF_FP32]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(v100),
        cmocka_unit_test(t4),
        cmocka_unit_test(a100),
        cmocka_unit_test(l4),
        cmocka_unit_test(h100),
        cmocka_unit_test(small_turing_chips_have_no_tensor_cores),
        cmocka_unit_test(products_of_one_generation_differ),
        cmocka_unit_test(some_export_models_lack_fast_fp64),
        cmocka_unit_test(an_unknown_product_gets_its_generations_rates_as_a_guess),
        cmocka_unit_test(sparse_work_and_fast_sums_raise_a_kernels_roof),
        cmocka_unit_test(few_sms_also_lower_the_bandwidths),
        cmocka_unit_test(thor_has_two_numbers),
        cmocka_unit_test(a_new_generation_has_no_rates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
