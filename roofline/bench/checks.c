#include "roofline/bench/checks.h"

#include <string.h>

#include "roofline/model/columns.h"
#include "roofline/model/numbers.h"
#include "roofline/model/status.h"
#include "roofline/read/records.h"

/* Far below the factor of 2 by which a twin's weight for an instruction would be wrong. */
#define LIBRARY_EXCESS 1.25

enum verdict {
    RIGHT,
    WRONG,
    NOT_MEASURED,
    NO_COUNTER,
    LIBRARY,
    VERDICTS
};

static const char *const verdict_names[VERDICTS] = {"ok", "WRONG", "NOT MEASURED", "no counter",
                                                    "up to cuBLASLt"};

struct check {
    const char *range;
    const struct roof_column *column;
    double expected, tolerance_percent;
    double measured; /* NaN unless every row of the range has a count */
    enum verdict verdict;
};

static void judge(struct check *check, const struct roof_table *counts,
                  const struct roof_checks *checks)
{
    double total = 0;
    bool found = false, unexcused = false;
    for (size_t i = 0; i < counts->count; i++) {
        const struct roof_row *row = &counts->rows[i];
        if (strcmp(row->nvtx, check->range) != 0)
            continue;
        double count = roof_column_number(check->column, row) * row->launches;
        found = true;
        total += count;
        unexcused |=
            !roof_known(count) && (checks->of_twins || !roof_row_has_flag(row, "no-counter"));
    }
    check->measured = found ? total / checks->repeats : NAN;
    if (!found || unexcused)
        check->verdict = NOT_MEASURED;
    else if (!roof_known(total))
        check->verdict = NO_COUNTER;
    else if (100 * fabs(check->measured - check->expected) >
             check->expected * check->tolerance_percent)
        check->verdict = WRONG;
    else
        check->verdict = RIGHT;
}

/*
 * What cuBLASLt runs on a new chip can't be foreseen. Its kernel may have no twin, and may do more
 * than the product needs, by padding its tiles or using its workspace.
 */
static bool is_up_to_library(const struct check *check)
{
    bool somewhat_more =
        check->measured > check->expected && check->measured < LIBRARY_EXCESS * check->expected;
    return strncmp(check->range, "tensor_", strlen("tensor_")) == 0 && check->verdict != RIGHT &&
           (!roof_known(check->measured) || somewhat_more);
}

static void note_problem(struct roof_checks *checks, const struct check *check)
{
    if (check->verdict == WRONG && !checks->any_wrong)
        snprintf(checks->problem, sizeof checks->problem, "%s of %s was %.0f, not %.0f",
                 check->column->name, check->range, check->measured, check->expected);
    else if (check->verdict == NOT_MEASURED && !*checks->problem)
        snprintf(checks->problem, sizeof checks->problem, "%s of %s was not measured",
                 check->column->name, check->range);
    checks->any_wrong |= check->verdict == WRONG;
}

static void print_check(const struct check *check, FILE *out)
{
    struct roof_short_text measured = {"-"}, error = {"-"}, allowed = {"exact"};
    if (roof_known(check->measured))
        snprintf(measured.text, sizeof measured.text, "%.15g", round(check->measured));
    if (roof_known(check->measured) && check->expected > 0)
        snprintf(error.text, sizeof error.text, "%+.2f%%",
                 100 * (check->measured / check->expected - 1));
    if (check->tolerance_percent > 0)
        snprintf(allowed.text, sizeof allowed.text, "%g%%", check->tolerance_percent);
    fprintf(out, "%-11s %-17s %12.0f %12s %8s %7s  %s\n", check->range, check->column->name,
            check->expected, measured.text, error.text, allowed.text,
            verdict_names[check->verdict]);
}

static bool is_header(const struct roof_records *records)
{
    return roof_records_find(records, "case") == 0 &&
           roof_records_find(records, "tolerance_percent") == 3;
}

static bool parse_check(struct roof_records *records, struct check *check)
{
    check->range = roof_records_cell(records, 0);
    check->column = roof_column_find(roof_records_cell(records, 1));
    if (!check->column || check->column->type == ROOF_COLUMN_TEXT ||
        !roof_parse_number(roof_records_cell(records, 2), &check->expected) ||
        !roof_parse_number(roof_records_cell(records, 3), &check->tolerance_percent))
        return roof_records_fail(records, "roof-known-work printed a line that is no count; is it "
                                          "from another version of roof?");
    return true;
}

static int conclude(const struct roof_checks *checks, const int *tally)
{
    FILE *out = checks->out;
    fprintf(out, "\n%d right, %d wrong, %d not measured, %d %s.\n", tally[RIGHT], tally[WRONG],
            tally[NOT_MEASURED], tally[NO_COUNTER] + tally[LIBRARY],
            checks->of_twins ? "up to cuBLASLt" : "without a counter on this chip");
    if (*checks->problem) {
        fputs(checks->of_twins ? "The self-test failed. Don't trust twins here; --source counters "
                                 "does without them.\n"
                               : "The self-test failed. Other work on this GPU adds to the bytes; "
                                 "if there was none,\n"
                                 "don't trust these columns here.\n",
              out);
        return ROOF_EXIT_FAILED_CHECK;
    }
    fputs(tally[RIGHT] > 0 ? "The self-test passed.\n" : "Nothing could be checked.\n", out);
    return tally[RIGHT] > 0 ? 0 : ROOF_EXIT_UNAVAILABLE;
}

int roof_checks_run(struct roof_checks *checks, const char *expected_path,
                    const struct roof_table *counts)
{
    int tally[VERDICTS] = {0};
    struct roof_records records = {0};
    if (roof_records_open(&records, expected_path) &&
        roof_records_find_header(&records, is_header)) {
        fprintf(checks->out, "%-11s %-17s %12s %12s %8s %7s\n", "case", "column", "expected",
                "measured", "error", "allowed");
        struct check check;
        while (roof_records_next(&records) && parse_check(&records, &check)) {
            judge(&check, counts, checks);
            if (checks->of_twins && is_up_to_library(&check))
                check.verdict = LIBRARY;
            note_problem(checks, &check);
            tally[check.verdict]++;
            bool is_problem = check.verdict == WRONG || check.verdict == NOT_MEASURED;
            if (checks->verbose || is_problem || check.expected != 0)
                print_check(&check, checks->out);
        }
    }
    bool failed = records.failed;
    roof_records_close(&records);
    return failed ? ROOF_EXIT_USAGE : conclude(checks, tally);
}
