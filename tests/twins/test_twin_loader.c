/* The loader, with a cubin of kernels.cu and a driver that only keeps books. */
#include <stdlib.h>
#include <string.h>

#include "collector/twins/loader/pack.h"
#include "collector/twins/patch.h"
#include "tests/twins/fixtures.h"
#include "tests/twins/pretend_driver.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

#define CONTEXT ((CUcontext)0x100)
#define STREAM ((CUstream)0x200)
#define OTHER_STREAM ((CUstream)0x300)

static struct bytes cubin;
static struct pretend kernel;
static struct twin_launch launch;
static struct why why;
static struct twin_counts counts;
static CUfunction instead;

static int start(void **unused)
{
    (void)unused;
    pretend_start();
    kernel = pretend_module(cubin);
    launch = (struct twin_launch){.stream = STREAM, .blocks = 1, .threads = 256};
    twins_remember(CONTEXT, 1, cubin.data, cubin.size);
    return 0;
}

static int end(void **unused)
{
    (void)unused;
    twins_forget_context(CONTEXT);
    return books.modules != 0 || books.capture_mode != CU_STREAM_CAPTURE_MODE_GLOBAL;
}

static struct twin *prepare(struct pretend *of, bool with_footprint, unsigned habits)
{
    return twin_prepare(
        &(struct twin_request){CONTEXT, (CUfunction)of, "add", with_footprint, habits}, &why);
}

static struct twin *load(bool with_footprint, unsigned habits)
{
    struct twin *twin = prepare(&kernel, with_footprint, habits);
    assert_non_null(twin);
    assert_true(twin_load(twin, &why));
    return twin;
}

static void let_tally_end(uint64_t *totals)
{
    memset(totals, 0, books.total_count * sizeof *totals);
    totals[COUNTER_RAN] = 1;
    totals[ROOF_FP32] = 77;
}

static bool launch_and_poll(struct twin *twin)
{
    struct twin_run *run = twin_begin(twin, &launch, &instead, &why);
    if (!run)
        return false;
    twin_end(run);
    if (books.totals)
        let_tally_end(books.totals);
    assert_true(twin_poll(run, &counts));
    return true;
}

static void assert_refused(const void *result, const char *reason)
{
    assert_null(result);
    assert_string_equal(why.text, reason);
}

static void assert_does_not_run(struct twin *twin, const char *reason)
{
    assert_refused(twin_begin(twin, &launch, &instead, &why), reason);
}

static void counts_a_launch(void **unused)
{
    (void)unused;
    struct twin *twin = prepare(&kernel, true, 0);
    struct twin_cost cost = twin_cost(twin);
    assert_true(cost.bytes_for_each_warp == 64 && !cost.has_more_registers &&
                books.device_bytes == 0);
    assert_does_not_run(twin, "its twin is not loaded");
    assert_true(twin_load(twin, &why));
    assert_in_range(cost.device_bytes, books.device_bytes + books.last_twin->cubin.size, 32000000);

    struct twin_run *run = twin_begin(twin, &launch, &instead, &why);
    assert_ptr_equal(instead, books.last_twin);
    /* The module's __constant__ data is `scale`. */
    assert_true(books.copy.from == (CUdeviceptr)&kernel && books.copy.to == (CUdeviceptr)instead &&
                books.copy.size == 16 && books.copy.stream == STREAM);
    twin_end(run);
    assert_false(twin_poll(run, &counts));
    let_tally_end(books.totals);
    books.totals[books.total_count - 1] = UINT64_MAX;
    assert_false(twin_poll(run, &counts));
    let_tally_end(books.totals);
    assert_true(twin_poll(run, &counts));
    assert_true(counts.flops[ROOF_FP32] == 77 && counts.read_bytes == 0);

    assert_true(launch_and_poll(twin));
    assert_int_equal(books.fills, 1);
    twin_free(twin);
}

static void a_board_serves_one_stream_at_a_time(void **unused)
{
    (void)unused;
    const char *busy = IN_USE;
    struct twin *twin = load(false, 0), *other = load(false, 0);
    struct twin_run *first = twin_begin(twin, &launch, &instead, &why);
    assert_does_not_run(twin, busy);
    twin_end(first);
    uint64_t *first_totals = books.totals;
    struct twin_run *second = twin_begin(twin, &launch, &instead, &why);
    twin_end(second);
    uint64_t *second_totals = books.totals;
    assert_ptr_not_equal(first_totals, second_totals);

    launch.stream = OTHER_STREAM;
    assert_true(launch_and_poll(other));
    let_tally_end(first_totals);
    assert_does_not_run(twin, busy);
    let_tally_end(second_totals);
    assert_true(launch_and_poll(twin));
    assert_true(twin_poll(first, &counts) && twin_poll(second, &counts));
    twin_free(twin);
    twin_free(other);
}

static void a_board_has_one_upper_half(void **unused)
{
    (void)unused;
    books.next_address = UINT64_C(0x7f00ffe00000);
    struct twin *twin = load(true, 0);
    assert_true(launch_and_poll(twin));
    assert_true(books.board >> 32 == 0x7f01 && (books.board + LARGE_BOARD_BYTES) >> 32 == 0x7f01);
    twin_free(twin);
}

static void settings_carry_over(void **unused)
{
    (void)unused;
    struct twin *twin = load(false, 0);
    launch.shared_bytes = 100000;
    assert_does_not_run(twin, "its twin has no room for this launch's blocks");
    kernel.attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = 100000;
    kernel.attributes[CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = 50;
    kernel.attributes[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH] = 16;
    kernel.attributes[CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED] = 1;
    assert_true(launch_and_poll(twin));
    assert_memory_equal(books.last_twin->attributes, kernel.attributes, sizeof kernel.attributes);
    books.is_capturing = true;
    assert_does_not_run(twin, "its stream is being captured");
    twin_free(twin);
}

static void more_registers_must_fit_the_launch(void **unused)
{
    (void)unused;
    const char *parted = "fewer of its twin's blocks could run at once";
    books.next_twin.attributes[CU_FUNC_ATTRIBUTE_NUM_REGS] = 80;
    books.next_twin.attributes[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 768;
    books.next_twin.blocks_per_sm = 3;
    struct twin *twin = load(true, AS_ON_VOLTA);
    assert_true(twin_cost(twin).has_more_registers);
    for (launch.blocks = 1; launch.blocks < 5 * PRETEND_SM_COUNT; launch.blocks++)
        assert_int_equal(launch_and_poll(twin), launch.blocks <= 3 * PRETEND_SM_COUNT ||
                                                    launch.blocks > 4 * PRETEND_SM_COUNT);
    launch.blocks = 1;
    launch.is_cooperative = true;
    assert_does_not_run(twin, parted);
    launch.threads = 1024;
    assert_does_not_run(twin, "its twin has no room for this launch's blocks");
    twin_free(twin);

    twin = prepare(&kernel, false, 0);
    assert_false(twin_load(twin, &why));
    assert_does_not_run(twin, "its twin is not loaded");
    twin_free(twin);
}

/* A copy in which this text starts with an underscore instead. */
static struct pretend variant(const char *text, size_t size)
{
    uint8_t *data = calloc(1, size);
    if (!data)
        abort();
    memcpy(data, cubin.data, cubin.size);
    for (uint8_t *at; (at = memmem(data, cubin.size, text, strlen(text)));)
        *at = '_';
    return pretend_module((struct bytes){data, size});
}

static bool is_made_from(struct pretend *module, const char *text)
{
    struct twin *twin = prepare(module, false, 0);
    assert_true(twin && twin_load(twin, &why));
    struct bytes made = books.last_twin->cubin;
    bool has_text = memmem(made.data, made.size, text, strlen(text));
    twin_free(twin);
    return has_text;
}

static void tells_kernels_of_one_name_apart(void **unused)
{
    (void)unused;
    /* The same bytes again are no other kernel. */
    twins_remember(CONTEXT, 2, cubin.data, cubin.size);
    assert_true(is_made_from(&kernel, "scale"));

    struct pretend with_other_kernels = variant("scatter", cubin.size);
    twins_remember(CONTEXT, 3, with_other_kernels.cubin.data, cubin.size);
    assert_true(is_made_from(&kernel, "scale"));

    struct pretend alike = variant("scale", cubin.size);
    twins_remember(CONTEXT, 4, alike.cubin.data, cubin.size);
    assert_refused(prepare(&alike, false, 0), "it can't be told from another kernel of its name");
    twins_forget_module(CONTEXT, 4);
    twins_expect_module();
    twins_remember(CONTEXT, 5, alike.cubin.data, cubin.size);
    twins_name_module((CUmodule)&alike);
    assert_true(is_made_from(&alike, "_cale") && is_made_from(&kernel, "scale"));
    free((void *)with_other_kernels.cubin.data);
    free((void *)alike.cubin.data);
}

/* Its sections lie far apart, so that most are in pieces that need not be unpacked. */
static struct pretend spread_out(void)
{
    const size_t spacing = 500000;
    struct elf elf;
    elf_open(&elf, cubin.data, cubin.size);
    struct pretend spread = variant("none", (elf.header.e_shnum + 1) * spacing);
    uint8_t *data = (uint8_t *)spread.cubin.data;
    for (size_t i = 1; i < elf.header.e_shnum; i++) {
        Elf64_Shdr *section = (Elf64_Shdr *)(data + elf.header.e_shoff) + i;
        if (section->sh_type != SHT_NOBITS)
            memcpy(data + i * spacing, cubin.data + section->sh_offset, section->sh_size);
        section->sh_offset = i * spacing;
    }
    return spread;
}

static void unpacks_all_that_a_twin_needs(void **unused)
{
    (void)unused;
    struct pretend spread = spread_out();
    struct buffer packed = {0};
    pack(spread.cubin, &packed);
    static const char *const symbols[] = {"add", "use_variables", "print", "call", "diverge"};
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        struct bytes part = unpack_for(buffer_bytes(&packed), spread.cubin.size, symbols[i]);
        assert_memory_not_equal(part.data, spread.cubin.data, part.size);
        struct patch_request request = {
            spread.cubin, symbols[i], true, {fixture_variable, NULL}, 0};
        struct patch whole, partial;
        assert_true(patch_kernel(&request, &whole, &why));
        request.cubin = part;
        assert_true(patch_kernel(&request, &partial, &why));
        assert_int_equal(partial.cubin.size, whole.cubin.size);
        assert_memory_equal(partial.cubin.data, whole.cubin.data, whole.cubin.size);
        patch_free(&whole);
        patch_free(&partial);
        unpacked_free(part);
    }
    buffer_free(&packed);
    free((void *)spread.cubin.data);
}

static void ends_with_its_module_and_context(void **unused)
{
    (void)unused;
    struct twin *twin = load(false, 0);
    struct pretend *module = books.last_twin;
    struct twin_run *run = twin_begin(twin, &launch, &instead, &why);
    twin_end(run);
    twins_forget_module(CONTEXT, 1);
    assert_does_not_run(twin, "its module was unloaded");
    assert_refused(prepare(&kernel, false, 0), "its code was not seen when it was loaded");
    assert_false(twin_poll(run, &counts));

    twins_forget_context(CONTEXT);
    assert_true(twin_poll(run, &counts) && isnan(counts.flops[ROOF_FP32]) && counts.why_no_flops);
    twin_free(twin);
    assert_int_equal(books.modules, 1);
    twin_driver.cuModuleUnload((CUmodule)module);
}

static void any_failure_leaves_the_kernel_to_run(void **unused)
{
    static const char *const functions[] = {
        "cuFuncGetModule",
        "cuModuleGetGlobal_v2",
        "cuModuleLoadData",
        "cuModuleGetFunction",
        "cuFuncGetAttribute",
        "cuMemHostAlloc",
        "cuMemHostGetDevicePointer_v2",
        "cuMemAlloc_v2",
        "cuStreamIsCapturing",
        "cuStreamGetId",
        "cuFuncSetAttribute",
        "cuMemcpyDtoDAsync_v2",
        "cuMemsetD8Async",
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        assert_false(end(unused) || start(unused));
        kernel.attributes[CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = 50;
        books.failing = functions[i];
        struct twin *twin = prepare(&kernel, true, 0);
        assert_false(twin && twin_load(twin, &why) && launch_and_poll(twin));
        if (twin)
            twin_free(twin);
        books.failing = NULL;
        twin = load(true, 0);
        assert_true(launch_and_poll(twin));
        twin_free(twin);
    }
    /* The board has not been cleared. */
    struct twin *twin = load(true, 0);
    books.failing = "cuLaunchKernel";
    assert_true(launch_and_poll(twin) && counts.why_no_flops);
    assert_does_not_run(twin, "its context has ended or failed");
    twin_free(twin);
}

static void keeps_to_its_memory(void **unused)
{
    (void)unused;
    enum {
        SIZE = 10000000,
        MODULES = 5,
        MOST_TWINS = 4000,
    };
    twins_forget_module(CONTEXT, 1);
    static struct pretend modules[MODULES];
    struct pretend large = variant("scale", SIZE);
    uint64_t seed = 1;
    for (uint32_t i = 0; i < MODULES; i++) {
        for (size_t at = cubin.size; at + sizeof seed <= SIZE; at += sizeof seed)
            memcpy((uint8_t *)large.cubin.data + at, &(uint64_t){random_next(&seed)}, sizeof seed);
        modules[i] = large;
        twins_expect_module();
        twins_remember(CONTEXT, i, large.cubin.data, SIZE);
        twins_name_module((CUmodule)&modules[i]);
        if (i == MODULES - 2)
            twin_free(prepare(&modules[0], false, 0));
    }
    assert_refused(prepare(&modules[1], false, 0), "its code was not kept, to save memory");
    twin_free(prepare(&modules[0], false, 0));

    twins_expect_module();
    twins_remember(CONTEXT, MODULES, cubin.data, cubin.size);
    twins_name_module((CUmodule)&kernel);
    static struct twin *twins[MOST_TWINS];
    size_t count = 0, bytes = 0;
    while (count < MOST_TWINS && (twins[count] = prepare(&kernel, false, 0)))
        bytes += twin_cost(twins[count++]).host_bytes;
    assert_string_equal(why.text, AT_THE_LIMIT);
    assert_in_range(bytes, 10000000, 20000000);
    assert_refused(prepare(&modules[2], false, 0), "its code was not kept, to save memory");
    while (count)
        twin_free(twins[--count]);
    twin_free(prepare(&kernel, false, 0));
    free((void *)large.cubin.data);
}

static void after_a_gap_only_named_modules_count(void **unused)
{
    (void)unused;
    struct twin *twin = load(false, 0);
    twins_note_gap();
    assert_does_not_run(twin, "its module was unloaded");
    twin_free(twin);
    twins_remember(CONTEXT, 2, cubin.data, cubin.size);
    assert_refused(prepare(&kernel, false, 0), "it can't be told from another kernel of its name");
    twins_expect_module();
    twins_remember(CONTEXT, 3, cubin.data, cubin.size);
    twins_name_module((CUmodule)&kernel);
    twin_free(load(false, 0));
}

int main(void)
{
    cubin = fixture_read(CUBIN);
#define TEST(name) cmocka_unit_test_setup_teardown(name, start, end)
    const struct CMUnitTest tests[] = {
        TEST(counts_a_launch),
        TEST(a_board_serves_one_stream_at_a_time),
        TEST(a_board_has_one_upper_half),
        TEST(settings_carry_over),
        TEST(more_registers_must_fit_the_launch),
        TEST(tells_kernels_of_one_name_apart),
        TEST(unpacks_all_that_a_twin_needs),
        TEST(ends_with_its_module_and_context),
        TEST(any_failure_leaves_the_kernel_to_run),
        TEST(keeps_to_its_memory),
        TEST(after_a_gap_only_named_modules_count), /* last, since a gap is never forgotten */
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
