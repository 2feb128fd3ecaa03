#include "roofline/model/peaks_store.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "roofline/model/cache.h"
#include "roofline/model/numbers.h"
#include "roofline/model/text.h"
#include "roofline/model/write_signals.h"

#define MOST_BYTES 65536

char *roof_peaks_path(const char *uuid)
{
    char name[NAME_MAX];
    snprintf(name, sizeof name, "peaks-%s.csv", uuid);
    return *uuid ? roof_cache_path(name) : NULL;
}

static void write_rates(FILE *out, const char *const *names, const double *rates, int count)
{
    for (int i = 0; i < count; i++) {
        if (rates[i] > 0)
            fprintf(out, "%s,%.1f\n", names[i], rates[i]);
    }
}

void roof_peaks_write(FILE *out, const struct roof_ceilings *ceilings)
{
    locale_t previous = uselocale(roof_c_locale());
    fputs("ceiling,rate\n", out);
    write_rates(out, roof_level_names, ceilings->gb_per_s, ROOF_LEVELS);
    write_rates(out, roof_work_names, ceilings->gflops_per_s, ROOF_WORK_KINDS);
    uselocale(previous);
}

static double *find_ceiling(struct roof_ceilings *ceilings, const char *cell)
{
    char name[32];
    snprintf(name, sizeof name, "%s", cell);
    for (char *gap = name; (gap = strpbrk(gap, " -"));)
        *gap = '_';
    for (int level = 0; level < ROOF_LEVELS; level++) {
        if (strcasecmp_l(name, roof_level_names[level], roof_c_locale()) == 0)
            return &ceilings->gb_per_s[level];
    }
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (strcasecmp_l(name, roof_work_names[kind], roof_c_locale()) == 0)
            return &ceilings->gflops_per_s[kind];
    }
    return NULL;
}

/* Cuts the next cell off `rest`. Quotes, blanks and other bytes than ASCII around it are dropped.
 */
static char *next_cell(char **rest, char separator)
{
    char *cell = *rest, *end = cell;
    for (bool quoted = false; *end && (quoted || *end != separator); end++)
        quoted ^= *end == '"';
    *rest = *end ? end + 1 : NULL;
    while (cell < end && (!isgraph_l((unsigned char)*cell, roof_c_locale()) || *cell == '"'))
        cell++;
    while (end > cell && (!isgraph_l((unsigned char)end[-1], roof_c_locale()) || end[-1] == '"'))
        end--;
    *end = '\0';
    return cell;
}

/* Returns NULL, or what is wrong with it. */
static const char *parse_rate(char *cell, char separator, double *rate)
{
    char *mark = strpbrk(cell, separator == ',' ? "," : ",.");
    if (mark && strspn(mark + 1, "0123456789") == 3 && !strpbrk(mark, "eE"))
        return "its rate may have a thousands mark; write it as in 4709.5";
    if (mark)
        *mark = '.';
    return roof_parse_number(cell, rate) && *rate > 0
               ? NULL
               : "its rate is not a number above 0, such as 4709.5";
}

static const char TEXT_ALONE[] = "it has no ceiling and no rate";

/* Returns NULL, or what is wrong with them. */
static const char *take_cells(char *line, char separator, struct roof_ceilings *measured, bool *any)
{
    char *number = NULL;
    double *ceiling = NULL, rate;
    int numbers = 0;
    while (line) {
        char *cell = next_cell(&line, separator);
        ceiling = ceiling ? ceiling : find_ceiling(measured, cell);
        if (isdigit((unsigned char)*cell)) {
            number = cell;
            numbers++;
        }
    }
    if (!ceiling)
        return numbers && parse_rate(number, separator, &rate) == NULL
                   ? "it names no ceiling that this roof knows"
                   : TEXT_ALONE;
    const char *problem = numbers == 1 ? parse_rate(number, separator, &rate)
                                       : "it must hold one rate, such as 4709.5";
    if (!problem) {
        *ceiling = rate;
        *any = true;
    }
    return problem;
}

/* A name or a note may hold another separator. Text that none divides, such as a title, is passed
 * over. The comma comes last, since it may be a decimal mark. */
static const char *take_line(const char *line, struct roof_ceilings *measured, bool *any)
{
    const char *first_problem = NULL;
    for (const char *separator = ";\t|,"; *separator; separator++) {
        char *cells = strdup(line);
        const char *problem =
            cells ? take_cells(cells, *separator, measured, any) : "there is no memory for it";
        free(cells);
        if (!problem)
            return NULL;
        if (!first_problem && problem != TEXT_ALONE)
            first_problem = problem;
    }
    return first_problem;
}

static void complain(const char *path, int line, const char *problem)
{
    char *shown = roof_text_printable(path, "");
    sigset_t signals = roof_write_signals_hold();
    if (line)
        dprintf(STDERR_FILENO, "roof: %s:%d: this line is left out: %s\n", shown ? shown : "", line,
                problem);
    else
        dprintf(STDERR_FILENO, "roof: %s %s; `roof peaks` writes it anew\n", shown ? shown : "",
                problem);
    roof_write_signals_drop(&signals);
    free(shown);
}

static bool take_text(char *text, const char *path, struct roof_ceilings *measured)
{
    bool any = false;
    for (int line = 1; *text; line++) {
        char *start = text;
        text += strcspn(text, "\r\n");
        size_t ending = text[0] == '\r' && text[1] == '\n' ? 2 : *text != '\0';
        *text = '\0';
        text += ending;
        const char *problem = take_line(start, measured, &any);
        if (problem)
            complain(path, line, problem);
    }
    if (!any)
        complain(path, 0, "has no usable line such as dram,4709.5 in UTF-8");
    return any;
}

bool roof_peaks_load(const char *uuid, struct roof_ceilings *ceilings)
{
    char *path = roof_peaks_path(uuid), *text = calloc(MOST_BYTES + 1, 1);
    FILE *in = path && text ? fopen(path, "re") : NULL;
    struct roof_ceilings measured = roof_ceilings_unknown();
    bool any = false;
    if (in && fread(text, 1, MOST_BYTES + 1, in) > MOST_BYTES)
        complain(path, 0, "is too large for a list of ceilings");
    else if (in)
        any = take_text(text, path, &measured);
    if (in)
        fclose(in);
    free(text);
    free(path);
    roof_ceilings_take_measured(ceilings, &measured);
    return any;
}
