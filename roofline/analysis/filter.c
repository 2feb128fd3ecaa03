#include "roofline/analysis/filter.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "roofline/analysis/group.h"

static bool keep_rows(const char *flag, const char *expression, bool by_range, bool keep_matches,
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
        const char *text = by_range ? rows[i]->nvtx : rows[i]->kernel;
        if ((*text && regexec(&pattern, text, 0, NULL, 0) == 0) == keep_matches)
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
    if (keep_rows("kernels", filter->kernels, false, true, kept, count) &&
        keep_rows("exclude", filter->exclude, false, false, kept, count) &&
        keep_rows("nvtx", filter->nvtx, true, true, kept, count))
        return kept;
    free(kept);
    return NULL;
}

bool roof_filter_apply(const struct roof_filter *filter, struct roof_row *rows, size_t *count)
{
    const struct roof_row **kept = roof_filter_select(filter, rows, count);
    if (!kept)
        return false;
    for (size_t i = 0; i < *count; i++) {
        if (kept[i] != &rows[i])
            rows[i] = *kept[i];
    }
    free(kept);
    return true;
}
