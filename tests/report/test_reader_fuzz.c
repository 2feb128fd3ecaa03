/* Damaged files give a message or a sound report. ROOF_FUZZ_ROUNDS asks for a longer search. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "roofline/report/difference.h"
#include "roofline/report/ranking.h"
#include "roofline/support/memory.h"
#include "tests/unit/unit.h"

#define MOST_BYTES (1 << 18)
#define MOST_EDITS 4

static const char own_sample[] =
    "schema,kernel,nvtx,grid,launches,time_ns,flops,flops_fp32,dram_bytes,peak_dram_gb_per_s,"
    "peak_fp32_gflops_per_s,flags,rank,useful_flops,run_wall_ns,run_kernel_ns\r\n"
    "1,\"void f<int, "
    "2>(int)\",a/b,4x1x1,10,5000,1e6,1e6,12000000,3350.5,60000,short,0,5e5,9e6,1e6\r\n"
    "1,\"void f<int, 2>(int)\",a,8x1x1,3,\"7,000\",2e6,2e6,0,3350.5,60000,partial,1,,9e6,2e6\r\n"
    "1,\"'=two\nlines\",,,1,900,,,,,,waits,1,,9e6,2e6\r\n";

struct sample {
    char bytes[MOST_BYTES];
    size_t length;
};

static void damage(struct sample *sample, unsigned *seed)
{
    static const char *const pieces[] = {"\"", ",",    ";",      "\n",    "\r",   ".",
                                         "0",  "1e29", "-",      "e-300", "\033", "\xff",
                                         "",   "nan",  "==A== ", "/"};
    size_t at = (size_t)rand_r(seed) % (sample->length + 1), rest = sample->length - at;
    int kind = rand_r(seed) % 16;
    size_t cut = kind == 0 ? rest : kind < 8 ? (size_t)rand_r(seed) % 8 : 0;
    cut = cut < rest ? cut : rest;
    const char *piece = pieces[rand_r(seed) % 16];
    size_t added = *piece ? strlen(piece) : (size_t)(kind == 1);
    memmove(sample->bytes + at + added, sample->bytes + at + cut, rest - cut);
    memcpy(sample->bytes + at, piece, added);
    sample->length += added - cut;
}

static void check_output(struct roof_table *table, int round)
{
    roof_printer *printers[] = {roof_print_json, roof_print_table, roof_print_csv,
                                roof_print_markdown};
    struct roof_request request = {.by = round % 3,
                                   .print = printers[round % 4],
                                   .depth = round % 2,
                                   .details = round % 8 == 1};
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (round % 5 == 0)
        assert_false(roof_difference_print(out, table, table, &request));
    else
        assert_true(roof_ranking_print_table(out, table, &request));
    fclose(out);
    assert_null(memchr(text, '\033', length));
    if (request.print == roof_print_json) {
        json_t *parsed = json_loadb(text, length, 0, NULL);
        assert_non_null(parsed);
        json_decref(parsed);
    }
    free(text);
}

/* Returns whether the file was accepted. */
static bool read_damaged(const struct sample *sample, int round)
{
    int file = memfd_create("sample", 0);
    assert_int_equal(write(file, sample->bytes, sample->length), sample->length);
    char *path = roof_format("/proc/self/fd/%d", file), *message;
    size_t length;
    FILE *terminal = stderr;
    stderr = open_memstream(&message, &length);
    struct roof_table table = {0};
    bool accepted = roof_table_read(&table, path);
    fclose(stderr);
    stderr = terminal;

    assert_null(memchr(message, '\033', length));
    if (accepted) {
        check_output(&table, round);
    } else {
        assert_non_null(strstr(message, path));
        assert_int_equal(table.count, 0);
    }
    roof_table_free(&table);
    free(message);
    free(path);
    close(file);
    return accepted;
}

static void fuzz(const struct sample *original, int rounds)
{
    static struct sample sample;
    const char *more = getenv("ROOF_FUZZ_ROUNDS");
    rounds = more ? (int)strtol(more, NULL, 10) : rounds;
    unsigned seed = 1;
    int accepted = 0;
    for (int round = 0; round < rounds; round++) {
        sample.length = original->length;
        memcpy(sample.bytes, original->bytes, original->length);
        for (int edits = 1 + rand_r(&seed) % MOST_EDITS; edits > 0; edits--)
            damage(&sample, &seed);
        accepted += read_damaged(&sample, round);
    }
    assert_in_range(accepted, rounds / 50, rounds - rounds / 50);
}

static void own_format(void **state)
{
    (void)state;
    static struct sample sample = {.length = sizeof own_sample - 1};
    memcpy(sample.bytes, own_sample, sample.length);
    fuzz(&sample, 3000);
}

static void ncu_format(void **state)
{
    static struct sample sample;
    FILE *file = fopen(*state, "rb");
    assert_non_null(file);
    sample.length = fread(sample.bytes, 1, MOST_BYTES / 2, file);
    fclose(file);
    fuzz(&sample, 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(own_format),
        cmocka_unit_test_prestate(ncu_format, SAMPLES "/metrics-long.csv"),
        cmocka_unit_test_prestate(ncu_format, SAMPLES "/raw-scaled.csv"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
