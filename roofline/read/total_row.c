#include "roofline/read/total_row.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* A spreadsheet may save a sum with as few as three digits. */
#define ROUNDING 0.005

/* "Total", "TOTAL:", "Grand Total", or the subtotal "gemm Total". */
static bool says_total(const char *text)
{
    size_t end = strlen(text);
    while (end > 0 && strchr(" :", text[end - 1]))
        end--;
    const char *space = memrchr(text, ' ', end), *word = space ? space + 1 : text;
    size_t length = (size_t)(text + end - word);
    for (const char *const *known = (const char *const[]){"total", "totals", "subtotal", NULL};
         *known; known++) {
        if (length == strlen(*known) && strncasecmp(word, *known, length) == 0)
            return true;
    }
    return false;
}

static const char *first_filled_cell(const struct roof_records *records)
{
    size_t index = 0;
    while (index < records->count && !*roof_records_cell(records, index))
        index++;
    return roof_records_cell(records, index);
}

static bool is_sum(double time, double sum)
{
    return sum > 0 && fabs(time - sum) <= ROUNDING * sum;
}

void roof_total_row_add(struct roof_running_total *sums, double time)
{
    sums->time += fmax(time, 0);
    sums->time_since_total += fmax(time, 0);
    sums->rows++;
    sums->line_like_total = 0;
}

bool roof_total_row_take(struct roof_running_total *sums, const struct roof_records *records,
                         const char *kernel, double time)
{
    bool named = says_total(*kernel ? kernel : first_filled_cell(records));
    bool summed = is_sum(time, sums->time) || is_sum(time, sums->time_since_total);
    if (named && (summed || !*kernel)) {
        roof_records_say(records, records->line, "this row of totals is left out");
        sums->time_since_total = 0;
        sums->line_like_total = 0;
        return true;
    }
    if (named)
        roof_records_say(records, records->line,
                         "\"%.40s\" counts as a kernel, since its time is not the sum of the rows "
                         "above; delete the row if it is a total",
                         kernel);
    bool like_total = !named && summed && sums->rows > 1;
    roof_total_row_add(sums, time);
    sums->line_like_total = like_total ? records->line : 0;
    return false;
}

void roof_total_row_finish(const struct roof_running_total *sums,
                           const struct roof_records *records)
{
    if (sums->line_like_total)
        roof_records_say(records, sums->line_like_total,
                         "this row counts as a kernel, but its time is the sum of the rows above; "
                         "delete the row if it is a total");
}
