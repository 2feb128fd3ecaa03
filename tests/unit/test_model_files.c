/* The stored peaks and the status file, in a folder of this test's own. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "roofline/model/peaks_store.h"
#include "roofline/model/status.h"
#include "tests/unit/unit.h"

#define PEAKS "roof/peaks-GPU-1.csv"

static FILE *create(const char *path)
{
    mkdir("roof", 0700);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    return file;
}

static void expect_path(const char *uuid, const char *wanted)
{
    char *path = roof_peaks_path(uuid);
    assert_string_equal(path ? path : "none", wanted);
    free(path);
}

static char said[1024];

static bool load_text(const char *text, struct roof_ceilings *ceilings)
{
    FILE *file = create(PEAKS);
    fputs(text, file);
    fclose(file);
    *ceilings = roof_ceilings_unknown();
    FILE *messages = tmpfile();
    int standard_error = dup(STDERR_FILENO);
    dup2(fileno(messages), STDERR_FILENO);
    bool loaded = roof_peaks_load("GPU-1", ceilings);
    dup2(standard_error, STDERR_FILENO);
    close(standard_error);
    rewind(messages);
    said[fread(said, 1, sizeof said - 1, messages)] = '\0';
    fclose(messages);
    return loaded;
}

static void peaks_are_kept_in_the_cache_folder(void **state)
{
    (void)state;
    setenv("HOME", "/home/me", 1);
    setenv("XDG_CACHE_HOME", "/cache", 1);
    expect_path("GPU-1", "/cache/roof/peaks-GPU-1.csv");
    expect_path("../x", "none");
    expect_path("", "none");
    setenv("XDG_CACHE_HOME", "", 1);
    expect_path("GPU-1", "/home/me/.cache/roof/peaks-GPU-1.csv");
    unsetenv("HOME");
    expect_path("GPU-1", "none");
}

static void measured_peaks_replace_only_their_own_ceilings(void **state)
{
    (void)state;
    setenv("XDG_CACHE_HOME", ".", 1);
    struct roof_ceilings measured = roof_ceilings_unknown(), loaded = measured;
    measured.gb_per_s[ROOF_L2] = 5500.5;
    measured.gflops_per_s[ROOF_TENSOR_INT8] = 1.5e6;
    FILE *file = create(PEAKS);
    roof_peaks_write(file, &measured);
    fclose(file);
    loaded.gb_per_s[ROOF_DRAM] = loaded.gflops_per_s[ROOF_TENSOR_INT8] = 7;
    assert_false(roof_peaks_load("GPU-2", &loaded));
    assert_true(roof_peaks_load("GPU-1", &loaded));
    assert_near(loaded.gb_per_s[ROOF_L2], 5500.5, 0);
    assert_near(loaded.gflops_per_s[ROOF_TENSOR_INT8], 1.5e6, 0);
    assert_near(loaded.gb_per_s[ROOF_DRAM], 7, 0);
    assert_true(isnan(loaded.gflops_per_s[ROOF_FP32]));
}

static struct roof_ceilings load_on_geforce(const char *text)
{
    struct roof_ceilings ceilings;
    assert_true(load_text(text, &ceilings));
    ceilings = roof_ceilings_theoretical(
        &(struct roof_gpu_spec){"NVIDIA GeForce RTX 4090", 8, 9, 100, 1000, 0, 0});
    assert_true(roof_peaks_load("GPU-1", &ceilings));
    return ceilings;
}

/* At the nominal clock, fp32 is 25,600, and with fp32 sums fp16 is 51,200 and fp8 102,400. */
static void a_geforce_file_gives_the_roof_for_fp32_sums_whichever_it_measured(void **state)
{
    (void)state;
    setenv("XDG_CACHE_HOME", ".", 1);
    struct roof_ceilings fast =
        load_on_geforce("ceiling,rate\nfp32,28160\ntensor_fp16,100000\ntensor_fp8,110000\n");
    assert_near(fast.gflops_per_s[ROOF_TENSOR_FP16], 1.1 * 51200, 1e-12);
    assert_near(fast.gflops_per_s[ROOF_TENSOR_FP8], 110000, 0);
    struct roof_ceilings boosted = load_on_geforce("ceiling,rate\nfp32,40000\ntensor_fp16,79000\n");
    assert_near(boosted.gflops_per_s[ROOF_TENSOR_FP16], 79000, 0);
    struct roof_ceilings alone = load_on_geforce("ceiling,rate\ntensor_fp8,190000\n");
    assert_near(alone.gflops_per_s[ROOF_TENSOR_FP8], 102400, 1e-12);
}

static void peaks_from_a_spreadsheet_are_the_same(void **state)
{
    (void)state;
    setenv("XDG_CACHE_HOME", ".", 1);
    static const char *const files[] = {
        "ceiling,rate\r\ndram,12.5,a note\r\ntensor_fp16,3000\r\n",
        "My GPU, in May\n\nceiling,rate\ndram,12.5,,\n,\nodd line\ntensor_fp16,3.000E+03",
        "ceiling;rate\rdram;12,5\rtensor_fp16;3000\r",
        "\xef\xbb\xbf\"dram\",\"12,5\"\n\"tensor_fp16\",\"3000\"\n",
        "dram,12.5,warm; in May\ntensor_fp16\t3000\truns; 2\n",
        "Rate\tCeiling\n 12.5 \tDRAM\n3000\t Tensor FP16\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        struct roof_ceilings ceilings;
        assert_true(load_text(files[i], &ceilings));
        assert_string_equal(said, "");
        assert_near(ceilings.gb_per_s[ROOF_DRAM], 12.5, 0);
        assert_near(ceilings.gflops_per_s[ROOF_TENSOR_FP16], 3000, 0);
    }
}

static void a_bad_line_is_named_and_costs_only_its_ceiling(void **state)
{
    (void)state;
    setenv("XDG_CACHE_HOME", ".", 1);
    static const char *const lines[][2] = {
        {"l2,0", "above 0"},         {"l2,-4", "one rate"},
        {"l3,9", "no ceiling"},      {"l2,4 TB/s", "above 0"},
        {"l2,", "one rate"},         {"l2,1,5", "one rate"},
        {"l2;4.709", "thousands"},   {"l2,\"4,709.5\"", "thousands"},
        {"R&amp;D,9", "no ceiling"},
    };
    struct roof_ceilings ceilings;
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        char text[64];
        snprintf(text, sizeof text, "ceiling,rate\r\n%s\r\nl1,7\r\n", lines[i][0]);
        assert_true(load_text(text, &ceilings));
        assert_true(isnan(ceilings.gb_per_s[ROOF_L2]) && ceilings.gb_per_s[ROOF_L1] == 7);
        assert_true(strstr(said, PEAKS ":2: ") && strstr(said, lines[i][1]));
    }
    assert_false(load_text("dram 12\n", &ceilings));
    assert_non_null(strstr(said, "no usable line"));
    static char large[70000];
    memset(large, '\n', sizeof large - 1);
    assert_false(load_text(large, &ceilings));
    assert_non_null(strstr(said, "too large"));
}

static void each_event_comes_back_as_it_was_sent(void **state)
{
    (void)state;
    setenv(ROOF_STATUS_VARIABLE, "status", 1);
    fclose(create("status"));
    assert_true(roof_status_wanted());
    for (int event = 0; event < ROOF_EVENTS; event++)
        roof_status_send(event, "%s", event % 2 ? "a b\tc" : "");
    FILE *file = fopen("status", "r");
    assert_non_null(file);
    for (int event = 0; event < ROOF_EVENTS; event++) {
        char line[128];
        struct roof_status status = {.detail = ""};
        assert_true(fgets(line, sizeof line, file) && roof_status_parse(line, &status));
        assert_int_equal(status.pid, getpid());
        assert_int_equal(status.event, event);
        assert_string_equal(status.detail, event % 2 ? "a b\tc" : "");
    }
    fclose(file);
}

static void no_status_file_is_made_for_a_command_that_has_gone(void **state)
{
    (void)state;
    setenv(ROOF_STATUS_VARIABLE, "gone", 1);
    roof_status_send(ROOF_EVENT_OUTPUT, "x");
    assert_false(roof_status_wanted());
    unsetenv(ROOF_STATUS_VARIABLE);
    assert_false(roof_status_wanted());
}

static void other_lines_are_no_status(void **state)
{
    (void)state;
    char lines[][16] = {"", "\n", "12", "12\tloaded", "12\tnews\tx"};
    struct roof_status status;
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        assert_false(roof_status_parse(lines[i], &status));
}

int main(void)
{
    if (chdir(SCRATCH) != 0)
        return 2;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(peaks_are_kept_in_the_cache_folder),
        cmocka_unit_test(measured_peaks_replace_only_their_own_ceilings),
        cmocka_unit_test(a_geforce_file_gives_the_roof_for_fp32_sums_whichever_it_measured),
        cmocka_unit_test(peaks_from_a_spreadsheet_are_the_same),
        cmocka_unit_test(a_bad_line_is_named_and_costs_only_its_ceiling),
        cmocka_unit_test(each_event_comes_back_as_it_was_sent),
        cmocka_unit_test(no_status_file_is_made_for_a_command_that_has_gone),
        cmocka_unit_test(other_lines_are_no_status),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
