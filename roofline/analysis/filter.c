#include "roofline/analysis/filter.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "roofline/analysis/group.h"

typedef bool matcher(const regex_t *pattern, const struct roof_row *row);

static bool matches(const regex_t *pattern, const char *text)
{
    return *text && regexec(pattern, text, 0, NULL, 0) == 0;
}

static bool in_kernel(const regex_t *pattern, const struct roof_row *row)
{
    return matches(pattern, row->kernel);
}

static bool in_range(const regex_t *pattern, const struct roof_row *row)
{
    return matches(pattern, row->nvtx);
}

static bool in_origin(const regex_t *pattern, const struct roof_row *row)
{
    return matches(pattern, row->module) || matches(pattern, row->operation) ||
           matches(pattern, row->phase) || matches(pattern, row->line);
}

static bool keep_rows(const char *flag, const char *expression, matcher *match, bool keep_matches,
                      const struct roof_row **rows, size_t *count)
{
    if (!expression)
        return true;
    regex_t pattern;
    int error = regcomp(&pattern, expression, REG_EXTENDED | REG_NOSUB);
    if (error) {
        char cause[200];
        regerror(error, &pattern, cause, sizeof cause);
        fprintf(stderr, "roof: --%s takes a POSIX extended regular expression: %s\n", flag, cause);
        return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        if (match(&pattern, rows[i]) == keep_matches)
            rows[kept++] = rows[i];
    }
    *count = kept;
    regfree(&pattern);
    return true;
}

const struct roof_row **roof_filter_select(const struct roof_filter *filter,
                                           const struct roof_row *rows, size_t *count)
{
    const struct roof_row **kept = roof_rows_list(rows, *count);
    if (keep_rows("kernels", filter->kernels, in_kernel, true, kept, count) &&
        keep_rows("exclude", filter->exclude, in_kernel, false, kept, count) &&
        keep_rows("nvtx", filter->nvtx, in_range, true, kept, count) &&
        keep_rows("where", filter->where, in_origin, true, kept, count))
        return kept;
    free(kept);
    return NULL;
}

bool roof_filter_apply(const struct roof_filter *filter, struct roof_table *table)
{
    struct roof_row *rows = table->rows;
    const struct roof_row **kept = roof_filter_select(filter, rows, &table->count);
    if (!kept)
        return false;
    if (roof_filter_is_set(filter))
        table->stated_count = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (kept[i] != &rows[i])
            rows[i] = *kept[i];
    }
    free(kept);
    return true;
}
