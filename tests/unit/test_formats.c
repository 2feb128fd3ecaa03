/* Numbers, names and rows as text. */
#include <stdlib.h>
#include <string.h>

#include "roofline/model/columns.h"
#include "roofline/model/csv_writer.h"
#include "roofline/model/numbers.h"
#include "roofline/model/text.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

static char written[8192];

static FILE *open_written(void)
{
    written[0] = '\0';
    FILE *out = fmemopen(written, sizeof written, "w");
    assert_non_null(out);
    return out;
}

static const char *cell_of(const char *text)
{
    FILE *out = open_written();
    roof_csv_write_text(out, text);
    fclose(out);
    return written;
}

static void expect_printable(const char *text, const char *keep, const char *wanted)
{
    char *printable = roof_text_printable(text, keep);
    assert_string_equal(printable, wanted);
    free(printable);
}

static void expect_text(struct roof_short_text got, const char *wanted)
{
    assert_string_equal(got.text, wanted);
}

static void only_a_whole_finite_number_parses(void **state)
{
    (void)state;
    double value;
    assert_true(roof_parse_number("-1.5E+3", &value) && value == -1500);
    static const char *const bad[] = {"", "1,5", "1.5 ", "nan", "inf", "1e999", "."};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_false(roof_parse_number(bad[i], &value));
}

static void three_digits_and_a_prefix(void **state)
{
    (void)state;
    expect_text(roof_format_si(67108864, "B"), "67.1 MB");
    expect_text(roof_format_si(999.4, "B"), "999 B");
    expect_text(roof_format_si(999.5, "B"), "1 kB");
    expect_text(roof_format_si(-2500, ""), "-2.5 k");
    expect_text(roof_format_si(0, ""), "0");
    expect_text(roof_format_si(NAN, "B"), "-");
    expect_text(roof_format_si(1e300, "B"), "1e+282 EB");
    expect_text(roof_format_duration(1.25e6), "1.25 ms");
    expect_text(roof_format_duration(3.6e12), "3600 s");
    expect_text(roof_format_duration(INFINITY), "-");
}

static void expect_as_printf(double value)
{
    struct roof_short_text got;
    char wanted[sizeof got.text];
    assert_int_equal(roof_format_real(value, &got), snprintf(wanted, sizeof wanted, "%.8g", value));
    expect_text(got, wanted);
}

static void plain_numbers_are_those_of_printf(void **state)
{
    (void)state;
    static const double edges[] = {0,          1,     0.1,        1e-4,       9.99999995e-5,
                                   99999999.5, 1e8,   12345678.5, 0.99999999, 0.999999996,
                                   1e-320,     1e300, INFINITY,   NAN};
    for (size_t i = 0; i < sizeof edges / sizeof *edges; i++)
        expect_as_printf(edges[i]);
    uint64_t seed = 4;
    for (int round = 0; round < 20000; round++) {
        /* With nine digits, one in ten is a tie. */
        double digits = random_below(&seed, 1000000000) * (round % 2 ? 1.0 : -1.0);
        expect_as_printf(digits / pow(10, random_below(&seed, 16)));
        long long whole = (long long)random_next(&seed) / (1LL << random_below(&seed, 63));
        struct roof_short_text got;
        char wanted[sizeof got.text];
        assert_int_equal(roof_format_whole(whole, &got),
                         snprintf(wanted, sizeof wanted, "%lld", whole));
        expect_text(got, wanted);
    }
}

static void control_characters_and_stray_bytes_are_spelled_out(void **state)
{
    (void)state;
    expect_printable("Größe 核 🙂", "", "Größe 核 🙂");
    expect_printable("a\033[0m\t\n\x7f", "\n", "a\\x1b[0m\\x09\n\\x7f");
    expect_printable("\xc2\x9b", "", "\\xc2\\x9b");
    expect_printable("cut \xe6\xa0", "", "cut \\xe6\\xa0");
    expect_printable("\xc0\xaf\xed\xa0\x80\xef\xbf\xbf", "",
                     "\\xc0\\xaf\\xed\\xa0\\x80\\xef\\xbf\\xbf");
}

static void printable_text_stays_as_it_is(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int round = 0; round < 2000; round++) {
        char text[9] = "";
        for (int i = 0; i < 8; i++)
            text[i] = (char)(1 + random_below(&seed, 255));
        char *once = roof_text_printable(text, "");
        assert_null(strpbrk(once, "\033\r\n\a\b"));
        expect_printable(once, "", once);
        free(once);
    }
}

static void cells_are_quoted_and_formulas_guarded(void **state)
{
    (void)state;
    assert_string_equal(cell_of("gemm<128>"), "gemm<128>");
    assert_string_equal(cell_of("f<1, 2>"), "\"f<1, 2>\"");
    assert_string_equal(cell_of("a;b"), "\"a;b\"");
    assert_string_equal(cell_of("say \"hi\"\r\n"), "\"say \"\"hi\"\"\\x0d\n\"");
    assert_string_equal(cell_of("step "), "\"step \"");
    assert_string_equal(cell_of("=1+1"), "'=1+1");
    assert_string_equal(cell_of("\t@x"), "\"'\t@x\"");
    assert_string_equal(cell_of("'quoted'"), "'quoted'");
}

static void guarding_can_always_be_undone(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int round = 0; round < 2000; round++) {
        char text[5] = "";
        for (unsigned length = random_below(&seed, 5); length-- > 0;)
            text[length] = "'=+-@ a"[random_below(&seed, 7)];
        const char *cell = cell_of(text);
        if (*cell == '"') {
            written[strlen(written) - 1] = '\0';
            cell++;
        }
        assert_int_equal(strspn(cell + strspn(cell, " "), "=+-@"), 0);
        assert_string_equal(roof_csv_unguard(cell), text);
    }
}

static void a_row_has_a_cell_for_each_column_and_nothing_for_the_unknown(void **state)
{
    (void)state;
    struct roof_row row = roof_row_empty();
    row.kernel = "add";
    row.launches = 9007199254740991.0;
    row.flops = 0;
    row.intensity = 1.0 / 12;
    row.gflops_per_s = INFINITY;
    FILE *out = open_written();
    roof_csv_write_header(out, (const char *[]){"known", "unknown"}, 2);
    roof_csv_write_row(out, &row, (double[]){2.5, NAN}, 2);
    fclose(out);

    char *header = written, *cells = strstr(written, "\r\n"), filled[256] = "";
    assert_non_null(cells);
    *cells = '\0';
    cells += 2;
    size_t count = 0;
    for (; header && cells; count++) {
        const char *name = strsep(&header, ","), *cell = strsep(&cells, ",");
        if (*cell)
            snprintf(filled + strlen(filled), sizeof filled - strlen(filled), " %s=%s", name, cell);
    }
    assert_true(!header && !cells && count == roof_column_count + 2);
    assert_string_equal(filled, " kernel=add launches=9007199254740991 flops=0 "
                                "intensity=0.083333333 known=2.5 unknown=\r\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_whole_finite_number_parses),
        cmocka_unit_test(three_digits_and_a_prefix),
        cmocka_unit_test(plain_numbers_are_those_of_printf),
        cmocka_unit_test(control_characters_and_stray_bytes_are_spelled_out),
        cmocka_unit_test(printable_text_stays_as_it_is),
        cmocka_unit_test(cells_are_quoted_and_formulas_guarded),
        cmocka_unit_test(guarding_can_always_be_undone),
        cmocka_unit_test(a_row_has_a_cell_for_each_column_and_nothing_for_the_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
