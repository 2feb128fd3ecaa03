/* Whatever roof writes, it reads: rows with hostile names come back as they went. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "roofline/model/columns.h"
#include "roofline/model/csv_writer.h"
#include "roofline/model/text.h"
#include "roofline/read/pool.h"
#include "roofline/read/table.h"
#include "roofline/support/memory.h"
#include "tests/unit/random.h"
#include "tests/unit/unit.h"

#define ROUNDS 300
#define MOST_ROWS 4
#define MOST_EXTRAS 2

static const char *random_title(uint64_t *seed)
{
    /* These make a line look like a header. */
    static const char *const likely[] = {"kernel", "block", "schema", "time_ns"};
    return random_below(seed, 2) ? likely[random_below(seed, 4)]
                                 : roof_columns[random_below(seed, roof_column_count)].name;
}

static const char *random_name(uint64_t *seed, struct roof_pool *texts)
{
    static const char *const pieces[] = {"Total",
                                         "Kernel Name",
                                         "Metric Name",
                                         "dram__bytes.sum",
                                         "==PROF== ",
                                         "ceiling,rate",
                                         "\xef\xbb\xbf",
                                         "\xff",
                                         "\033",
                                         "\n",
                                         "\r",
                                         "\t",
                                         " ",
                                         "\"",
                                         ",",
                                         ";",
                                         "|",
                                         "'",
                                         "=",
                                         "-",
                                         "1.234",
                                         "n/a",
                                         "\xe6\xa0\xb8"};
    if (random_below(seed, 2))
        return random_title(seed);
    const char *name = "";
    for (unsigned left = 1 + random_below(seed, 3); left > 0; left--) {
        const char *piece = pieces[random_below(seed, sizeof pieces / sizeof *pieces)];
        name = roof_pool_take(texts, roof_format("%s%s", name, piece));
    }
    return name;
}

/* Unknown, 0, or up to 8 digits with up to 3 of them after the point. */
static double random_number(uint64_t *seed, bool whole)
{
    if (random_below(seed, 4) == 0)
        return random_below(seed, 2) ? NAN : 0;
    double digits = random_below(seed, (uint64_t)pow(10, 1 + random_below(seed, 8)));
    double scale = pow(10, random_below(seed, 4));
    return whole ? digits * scale * scale * scale : digits / scale;
}

static struct roof_row random_row(uint64_t *seed, struct roof_pool *texts)
{
    struct roof_row row = roof_row_empty();
    row.schema = ROOF_SCHEMA;
    const char **names[] = {&row.kernel, &row.symbol, &row.nvtx, &row.device, &row.host};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        *names[i] = i == 0 || random_below(seed, 4) ? random_name(seed, texts) : "";
    row.launches = 1 + random_below(seed, 1000);
    row.time_ns = random_below(seed, 4) ? 1000.0 * (1 + random_below(seed, 2)) : NAN;
    row.total_time_ns = row.time_ns * row.launches;
    row.work[ROOF_FP32] = random_number(seed, true);
    row.bytes[ROOF_L1] = random_number(seed, true);
    row.useful_flops = random_number(seed, false);
    row.peak.gb_per_s[ROOF_L1] = random_number(seed, false);
    roof_row_derive(&row);
    return row;
}

static void expect_row(const struct roof_row *read, const struct roof_row *written)
{
    for (size_t i = 0; i < roof_column_count; i++) {
        const struct roof_column *column = &roof_columns[i];
        if (column->type == ROOF_COLUMN_TEXT) {
            char *printable = roof_text_printable(roof_column_text(column, written), "\n\t");
            assert_string_equal(roof_column_text(column, read), printable);
            free(printable);
        } else if (roof_known(roof_column_number(column, written))) {
            assert_near(roof_column_number(column, read), roof_column_number(column, written),
                        1e-15);
        } else {
            assert_false(roof_known(roof_column_number(column, read)));
        }
    }
}

/* ROOF_METRICS may name anything. What is no metric gets a column of empty cells. */
static size_t write_header(FILE *out, uint64_t *seed)
{
    const char *extras[MOST_EXTRAS] = {random_title(seed), "dram__bytes.sum"};
    size_t count = random_below(seed, MOST_EXTRAS + 1);
    roof_csv_write_header(out, extras, count);
    return count;
}

static void rows_come_back_as_they_went(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        struct roof_pool texts = {0};
        struct roof_row rows[MOST_ROWS];
        size_t count = random_below(&seed, MOST_ROWS + 1);
        FILE *out = fdopen(memfd_create("rows", 0), "w");
        assert_non_null(out);
        size_t extras = write_header(out, &seed);
        for (size_t i = 0; i < count; i++) {
            /* As in files joined by cat. */
            if (random_below(&seed, 8) == 0)
                extras = write_header(out, &seed);
            rows[i] = random_row(&seed, &texts);
            roof_csv_write_row(out, &rows[i], (double[]){NAN, -1.5}, extras);
        }
        fflush(out);

        struct roof_table table = {0};
        assert_true(roof_table_read(
            &table, roof_pool_take(&texts, roof_format("/proc/self/fd/%d", fileno(out)))));
        assert_int_equal(table.count, count);
        for (size_t i = 0; i < count; i++)
            expect_row(&table.rows[i], &rows[i]);
        roof_table_free(&table);
        roof_pool_free(&texts);
        fclose(out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_come_back_as_they_went)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
