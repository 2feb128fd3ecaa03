#include <stdlib.h>
#include <string.h>

#include "roofline/model/names.h"
#include "roofline/model/text.h"
#include "tests/unit/unit.h"

#define ELEMENTWISE(functor)                                                                       \
    "void at::native::vectorized_elementwise_kernel<4, at::native::" functor                       \
    ", std::array<char*, 3ul> >(int, at::native::" functor ", std::array<char*, 3ul>)"

static void check(const char *name, size_t width, const char *expected)
{
    char **forms = roof_names_shorten(&name, 1, width);
    assert_string_equal(forms[0], expected);
    roof_names_free(forms, 1);
}

static void keeps_the_telling_part(void **state)
{
    (void)state;
    check("vector_add(float const*, float const*, float*, int)", 40, "vector_add");
    check("void saxpy<float, 4>(int, float*)", 40, "saxpy<float,4>");
    check(ELEMENTWISE("CUDAFunctor_add<float>"), 60,
          "vectorized_elementwise_kernel<CUDAFunctor_add>");
    check(ELEMENTWISE("CUDAFunctor_add<float>"), 28, "vectorized~<CUDAFunctor_add>");
    check(
        "void at::native::elementwise_kernel<128, 2, at::native::gpu_kernel_impl_nocast<at::native"
        "::BinaryFunctor<float, float, float, at::native::binary_internal::MulFunctor<float> > >("
        "at::TensorIteratorBase&)::{lambda(int)#1}>(int)",
        40, "elementwise_kernel<MulFunctor>");
    check("void at::native::(anonymous namespace)::layer_norm<float>(int)", 40,
          "layer_norm<float>");
    check("(anonymous namespace)::fill(float*)", 40, "fill");
    check("void at::<unnamed>::softmax<8>(T1 *)", 40, "softmax<8>");
    check("nvjet_tst_128x256_64x4_2x1_v_bz_coopA_TNT", 20, "nvjet_tst_128x256_6~");
}

static void shortens_names_without_a_signature(void **state)
{
    (void)state;
    check("at::native::vectorized_elementwise_kernel<4, at::native::FillFunctor<float>, "
          "std::array<char*, 1ul> >",
          44, "vectorized_elementwise_kernel<FillFunctor>");
    check("at::native::(anonymous namespace)::sum_and_scatter<float, long>", 40,
          "sum_and_scatter<float,long>");
    check("(anonymous namespace)::fill<int>", 40, "fill<int>");
    check("at::native::(anonymous namespace)::plain_kernel", 40, "plain_kernel");
    check("aten::linear", 40, "aten::linear");
    check("batch <3>", 40, "batch <3>");
    check("a<b", 40, "a<b");
    check("load::<all>", 40, "load::<all>");
}

static void keeps_words_that_matter_beyond_the_cut(void **state)
{
    (void)state;
    const char *product = "cutlass::Kernel2<cutlass_75_tensorop_bf16_s1688gemm_128x128_tn_align1>";
    check(product, 32, "Kernel2<cutlass_75_tens~> align1");
    check(product, 70, "Kernel2<cutlass_75_tensorop_bf16_s1688gemm_128x128_tn_align1>");
    check("cudnn_generated_fort_native_sdpa_sm90_flash_bprop_wgmma_f16", 34,
          "cudnn_generated_fort_n~ bprop sdpa");
    check("conv_wgrad_with_a_long_tail_that_is_realigned", 20, "conv_wgrad_with_a_l~");
    check("void copy(some_align4 *)", 40, "copy");
}

static void leaves_other_text_alone(void **state)
{
    (void)state;
    check("aten::linear, seq = 3", 40, "aten::linear, seq = 3");
    check("(no range)", 40, "(no range)");
    check("step (warm-up)", 40, "step (warm-up)");
    check("step/forward/layer3/attention", 18, "~/layer3/attention");
    check("red\033[31m", 40, "red\\x1b[31m");
    check("\u00e4\u00e4\u00e4\u00e4", 6, "\u00e4\u00e4~");
}

static void shows_where_alike_names_differ(void **state)
{
    (void)state;
    const char *names[] = {ELEMENTWISE("CUDAFunctor_add<float>"),
                           ELEMENTWISE("CUDAFunctor_add<c10::BFloat16>"),
                           "nvjet_tst_128x256_64x4_2x1_v_bz_coopA_bias_TNT",
                           "nvjet_tst_128x256_64x4_2x1_v_bz_coopA_bias_NNT"};
    char **forms = roof_names_shorten(names, 4, 36);
    assert_string_equal(forms[0], "vectorized_e~<CUDAFunctor_add> float");
    assert_string_equal(forms[1], "vectorize~<CUDAFunctor_add> BFloat16");
    assert_string_equal(forms[2], "nvjet_tst_128x256_64x4_2x1_v_bz~ TNT");
    assert_string_equal(forms[3], "nvjet_tst_128x256_64x4_2x1_v_bz~ NNT");
    roof_names_free(forms, 4);
}

static void random_names_stay_distinct_short_and_printable(void **state)
{
    (void)state;
    static const char *const pieces[] = {"void ", "a",      "kernel_", "::", "<",      ">",
                                         "(",     ")",      "/",       ", ", "#1",     "\033",
                                         "\xff",  "\u00e4", "\\x1b",   "~",  "_align1"};
    enum {
        COUNT = 200,
        MOST_PIECES = 14
    };
    static char texts[COUNT][MOST_PIECES * 8];
    const char *names[COUNT];
    unsigned seed = 5;
    for (size_t width = 6; width < 60; width++) {
        for (int i = 0; i < COUNT; i++) {
            char *end = texts[i];
            *end = '\0';
            for (int left = rand_r(&seed) % MOST_PIECES; left > 0; left--)
                end = stpcpy(end, pieces[rand_r(&seed) % 17]);
            names[i] = texts[i];
        }
        char **forms = roof_names_shorten(names, COUNT, width);
        for (int i = 0; i < COUNT; i++) {
            assert_true(strlen(forms[i]) <= width);
            char *printable = roof_text_printable(forms[i], "");
            assert_string_equal(printable, forms[i]);
            free(printable);
            for (int j = 0; j < i; j++)
                assert_int_equal(strcmp(names[i], names[j]) == 0, strcmp(forms[i], forms[j]) == 0);
        }
        roof_names_free(forms, COUNT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_the_telling_part),
        cmocka_unit_test(shortens_names_without_a_signature),
        cmocka_unit_test(keeps_words_that_matter_beyond_the_cut),
        cmocka_unit_test(leaves_other_text_alone),
        cmocka_unit_test(shows_where_alike_names_differ),
        cmocka_unit_test(random_names_stay_distinct_short_and_printable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
