/* Usage: test_cubin FILE ARCHITECTURE, for traits.cu as nvcc compiled it, as in "90a". */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/code/cubin.h"
#include "collector/code/traits.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

#define HALF (TRAIT_HALF_ADD | TRAIT_HALF_FMA)
#define MIXED (TRAIT_TENSOR | TRAIT_TENSOR_MIXED)

static uint8_t image[1 << 21];
static size_t image_size;
static const char *architecture;
static long capability;

static void expect_among(const char *kernel, unsigned looked_at, unsigned traits)
{
    struct kernel_code code = cubin_find(kernel);
    if (code.versions != 1 || (code.traits & looked_at) != traits)
        fail_msg("%s has %u versions and traits %#x, not %#x", kernel, code.versions,
                 code.traits & looked_at, traits);
}

static void expect(const char *kernel, unsigned traits)
{
    expect_among(kernel, ~0U, traits);
}

static void ordinary_kernels_have_no_traits(void **state)
{
    (void)state;
    expect("plain", 0);
    expect("read_only_loads", 0);
    expect_among("asynchronous_copies", TRAIT_POLLS, 0);
    expect("atomic_sum", 0);
    expect("shared_atomic", 0);
    expect("no_parameters", 0);
}

static void each_way_to_wait_polls(void **state)
{
    (void)state;
    expect("volatile_load", TRAIT_POLLS);
    expect("generic_volatile_load", TRAIT_POLLS);
    expect("acquiring_load", TRAIT_POLLS);
    expect("system_load", TRAIT_POLLS);
    expect("relaxed", TRAIT_POLLS);
    expect("atomic_lock", TRAIT_POLLS);
    expect("atomic_read", TRAIT_POLLS);
    expect("atomic_float_read", TRAIT_POLLS);
    expect("polls_in_a_call", TRAIT_POLLS);
    expect("surface_load", TRAIT_POLLS);
    if (capability >= 90 && NVCC_RELEASE >= 1201) {
        expect("multicast_load", TRAIT_POLLS);
        expect("multicast_float_load", TRAIT_POLLS);
    }
    if (capability >= 100 && NVCC_RELEASE >= 1209) {
        expect("wide_relaxed_load", TRAIT_POLLS);
        expect("wide_plain_load", 0);
    }
}

static void printf_and_malloc_call_out_but_assert_does_not(void **state)
{
    (void)state;
    expect("prints", TRAIT_CALLS_OUT);
    expect("allocates", TRAIT_CALLS_OUT);
    expect("asserts", 0);
}

/* The compiler may add with HFMA2, as x * 1 + y. */
static void half_arithmetic_shows(void **state)
{
    (void)state;
    assert_true(cubin_find("half_add").traits & HALF);
    expect_among("half_add", ~(unsigned)HALF, 0);
    expect("half_fma", TRAIT_HALF_FMA);
}

static void conversions_constants_and_integers_are_neither_half_nor_tensor(void **state)
{
    (void)state;
    expect("half_storage", 0);
    expect("constants", 0);
}

static void one_tensor_type(void **state)
{
    (void)state;
    expect("tensor_fp16", TRAIT_TENSOR);
    expect("tensor_int8", TRAIT_TENSOR);
    if (capability >= 80) {
        expect("tensor_bf16", TRAIT_TENSOR);
        expect("tensor_tf32", TRAIT_TENSOR);
        expect("tensor_fp64", TRAIT_TENSOR);
    }
    if (capability >= 89 && NVCC_RELEASE >= 1204)
        expect("tensor_fp8", TRAIT_TENSOR);
    if (strcmp(architecture, "90a") == 0) {
        expect("warpgroup_bf16", TRAIT_TENSOR);
        expect("warpgroup_fp8", TRAIT_TENSOR);
    }
    if (strcmp(architecture, "120a") == 0)
        expect("tensor_fp4", TRAIT_TENSOR);
}

static void several_tensor_types(void **state)
{
    (void)state;
    expect("mixed_accumulators", MIXED);
    expect("mixed_fp16_int8", MIXED);
    if (capability >= 80) {
        expect("mixed_fp16_bf16", MIXED);
        expect("mixed_bf16_tf32", MIXED);
        expect("mixed_dense_sparse", MIXED);
    }
    if (strcmp(architecture, "90a") == 0) {
        expect("warpgroup_fp16_bf16", MIXED);
        expect("warpgroup_bf16_tf32", MIXED);
    }
    if (strcmp(architecture, "100a") == 0)
        expect("tensor_memory", MIXED);
}

static void sparse_work_shows(void **state)
{
    (void)state;
    if (capability < 80)
        skip();
    expect("sparse_bf16", TRAIT_TENSOR | TRAIT_TENSOR_SPARSE);
    expect("sparse_int8", TRAIT_TENSOR | TRAIT_TENSOR_SPARSE);
    if (strcmp(architecture, "90a") == 0)
        expect("warpgroup_sparse", TRAIT_TENSOR | TRAIT_TENSOR_SPARSE);
}

static void fast_sums_show(void **state)
{
    (void)state;
    expect("tensor_fp16_sums", TRAIT_TENSOR | TRAIT_TENSOR_FAST_SUMS);
    expect("fp16_sums_and_int8", MIXED | TRAIT_TENSOR_FAST_SUMS);
    if (strcmp(architecture, "120a") == 0)
        expect("block_scaled_fp8", TRAIT_TENSOR | TRAIT_TENSOR_FAST_SUMS);
}

static void tensor_maps_show(void **state)
{
    (void)state;
    if (capability < 90)
        skip();
    expect("stores_a_tile", TRAIT_TENSOR_MAP);
}

static void expect_parameters(const char *kernel, const struct parameter *wanted, size_t count)
{
    struct kernel_code code = cubin_find(kernel);
    assert_int_equal(code.parameter_count, count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(code.parameters[i].offset, wanted[i].offset);
        assert_int_equal(code.parameters[i].size, wanted[i].size);
    }
}

static void parameter_layouts(void **state)
{
    (void)state;
    expect_parameters("no_parameters", NULL, 0);
    expect_parameters("plain", (struct parameter[]){{0, 8}, {8, 8}, {16, 4}}, 3);
    expect_parameters("padded", (struct parameter[]){{0, 1}, {8, 8}, {16, 2}, {32, 48}, {80, 4}},
                      5);
    if (NVCC_RELEASE >= 1201)
        expect_parameters("huge", (struct parameter[]){{0, 8}, {8, 20000}, {20008, 4}}, 3);
}

static void loading_it_again_unaligned_adds_no_version(void **state)
{
    (void)state;
    uint8_t *copy = malloc(image_size + 1);
    assert_non_null(copy);
    cubin_read(memcpy(copy + 1, image, image_size), image_size);
    free(copy);
    expect("plain", 0);
}

static void unknown_code_is_assumed_to_do_anything(void **state)
{
    (void)state;
    assert_int_equal(cubin_find("absent").versions, 0);
    assert_int_equal(cubin_find("absent").traits, TRAITS_UNKNOWN);
    const uint8_t instruction[16] = {0};
    assert_int_equal(traits_of_sass(instruction, sizeof instruction, 61), TRAITS_UNKNOWN);
    assert_int_equal(traits_of_sass(instruction, sizeof instruction, 200), TRAITS_UNKNOWN);
}

static void two_kernels_of_one_name_share_their_traits(void **state)
{
    (void)state;
    static uint8_t renamed[sizeof image];
    memcpy(renamed, image, image_size);
    static const char from[] = ".nv.info.relaxed", to[] = ".nv.info.asserts";
    for (uint8_t *at; (at = memmem(renamed, image_size, from, sizeof from));)
        memcpy(at, to, sizeof to);
    cubin_read(renamed, image_size);
    assert_true(cubin_find("asserts").versions > 1);
    assert_int_equal(cubin_find("asserts").traits, TRAIT_POLLS);
}

/* Each copy has its exact size, so that the address sanitizer sees any read past its end. */
static void damage_is_survived_and_never_clears_a_trait(void **state)
{
    (void)state;
    uint64_t seed = 7;
    for (int round = 0; round < 300; round++) {
        size_t size = round % 4 ? image_size : 1 + random_below(&seed, image_size);
        uint8_t *copy = malloc(size);
        assert_non_null(copy);
        memcpy(copy, image, size);
        /* The tables lie at both ends of the file. */
        size_t reach = round % 3 == 0 ? 64 : round % 3 == 1 ? size / 8 : size;
        for (unsigned left = 1 + random_below(&seed, reach / 64 + 1); left > 0; left--) {
            size_t at = random_below(&seed, reach + 1) % size;
            copy[round % 2 ? at : size - 1 - at] = left % 4 ? (uint8_t)random_next(&seed) : 0xff;
        }
        cubin_read(copy, size);
        free(copy);
        assert_true(cubin_find("volatile_load").traits & TRAIT_POLLS);
    }
    cubin_read(NULL, 0);
    cubin_read("//\n.version 8.0\n", 16);
    assert_true(cubin_find("prints").traits & TRAIT_CALLS_OUT);
}

int main(int argc, char **argv)
{
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!file)
        return 2;
    image_size = fread(image, 1, sizeof image, file);
    fclose(file);
    architecture = argv[2];
    capability = strtol(architecture, NULL, 10);
    cubin_read(image, image_size);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_kernels_have_no_traits),
        cmocka_unit_test(each_way_to_wait_polls),
        cmocka_unit_test(printf_and_malloc_call_out_but_assert_does_not),
        cmocka_unit_test(half_arithmetic_shows),
        cmocka_unit_test(conversions_constants_and_integers_are_neither_half_nor_tensor),
        cmocka_unit_test(one_tensor_type),
        cmocka_unit_test(several_tensor_types),
        cmocka_unit_test(sparse_work_shows),
        cmocka_unit_test(fast_sums_show),
        cmocka_unit_test(tensor_maps_show),
        cmocka_unit_test(parameter_layouts),
        cmocka_unit_test(loading_it_again_unaligned_adds_no_version),
        cmocka_unit_test(unknown_code_is_assumed_to_do_anything),
        /* These two change what is known of the kernels. */
        cmocka_unit_test(two_kernels_of_one_name_share_their_traits),
        cmocka_unit_test(damage_is_survived_and_never_clears_a_trait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
