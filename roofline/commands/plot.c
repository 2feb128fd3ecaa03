/* roof plot: the roofline in the terminal, or as an SVG, PNG or HTML file. */
#include <getopt.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "roofline/analysis/filter.h"
#include "roofline/analysis/layers.h"
#include "roofline/analysis/steady.h"
#include "roofline/chart/chart.h"
#include "roofline/chart/formats.h"
#include "roofline/chart/subjects.h"
#include "roofline/chart/terminal.h"
#include "roofline/commands/commands.h"
#include "roofline/commands/usage.h"
#include "roofline/model/numbers.h"
#include "roofline/model/status.h"
#include "roofline/support/memory.h"
#include "roofline/support/output.h"
#include "roofline/support/say.h"

/* What a label may have beyond its name, to tell the points of a sweep apart. */
#define VARIANT_WIDTH 16

static const char usage[] =
    "Usage: roof plot FILE... [-o OUT.svg|OUT.png|OUT.html] [options]\n\n"
    "Draws the roofline of one run; without -o, in the terminal.\n\n"
    "  -o, --output FILE    where to write; the extension gives the format\n"
    "  --format svg|png|html|txt\n"
    "                       the format, whatever the extension\n"
    "  --levels LIST        dram (default), l2, l1, several with commas, or all\n"
    "  --by " ROOF_GROUPING_CHOICES "\n"
    "                       what makes one point (default: a row, with layers folded)\n"
    "  --old FILE           draw arrows from this older run; repeat for each file\n"
    "  --kernels REGEX      only kernels that match\n"
    "  --exclude REGEX      no kernels that match\n"
    "  --nvtx REGEX         only rows in a matching NVTX range\n"
    "  --where REGEX        only where the module, operator, phase or line matches\n"
    "  --whole-run          draw start-up too, beside the repeating steps\n"
    "  --labels N|all       name the N longest-running points\n"
    "  --list N|all         name N rows without FLOPs, and N of each kind that is not drawn\n"
    "  --x-range LOW:HIGH   the axis of intensity, in FLOPs per byte\n"
    "  --y-range LOW:HIGH   the axis of performance, in GFLOP/s\n"
    "  --title TEXT         the heading\n";

static const struct format {
    const char *name;
    roof_chart_writer *write;
    size_t name_width, labels, listed; /* zeros for the terminal's own defaults */
} formats[] = {
    {"txt", roof_chart_write_terminal, 0, 0, 0}, {"svg", roof_chart_write_svg, 40, 14, 6},
    {"png", roof_chart_write_png, 40, 14, 6},    {"html", roof_chart_write_html, 56, 10, 0},
    {"htm", roof_chart_write_html, 56, 10, 0},   {NULL, NULL, 0, 0, 0},
};

/* The command line, as given. */
struct request {
    const char *output, *format, *levels, *by, *labels, *list, *x_range, *y_range, *title;
    struct roof_filter filter;
    char **files, **old_files; /* each ends with NULL */
    bool help, whole_run;
};

static bool refuse(const char *message)
{
    roof_say("%s", message);
    return false;
}

static bool parse_arguments(int argc, char **argv, struct request *request)
{
    const char **values[] = {
        &request->format,         &request->levels,      &request->by,     &request->filter.kernels,
        &request->filter.exclude, &request->filter.nvtx, &request->labels, &request->list,
        &request->x_range,        &request->y_range,     &request->title,  &request->filter.where};
    static const struct option options[] = {{"format", required_argument, NULL, 0},
                                            {"levels", required_argument, NULL, 1},
                                            {"by", required_argument, NULL, 2},
                                            {"kernels", required_argument, NULL, 3},
                                            {"exclude", required_argument, NULL, 4},
                                            {"nvtx", required_argument, NULL, 5},
                                            {"labels", required_argument, NULL, 6},
                                            {"list", required_argument, NULL, 7},
                                            {"x-range", required_argument, NULL, 8},
                                            {"y-range", required_argument, NULL, 9},
                                            {"title", required_argument, NULL, 10},
                                            {"where", required_argument, NULL, 11},
                                            {"whole-run", no_argument, NULL, 'W'},
                                            {"old", required_argument, NULL, 'O'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {NULL, 0, NULL, 0}};
    char **next_old = request->old_files;
    for (int option; (option = getopt_long(argc, argv, "o:h", options, NULL)) != -1;) {
        if (option == 'o')
            request->output = optarg;
        else if (option == 'O')
            *next_old++ = optarg;
        else if (option == 'W')
            request->whole_run = true;
        else if (option == 'h')
            request->help = true;
        else if (option == '?')
            return refuse("`roof plot --help` lists the options");
        else
            *values[option] = optarg;
    }
    request->files = argv + optind;
    return request->help || optind < argc || refuse("plot needs a file: roof plot roofline.csv");
}

static const struct format *choose_format(const struct request *request)
{
    const char *dot = request->output ? strrchr(request->output, '.') : ".txt";
    const char *name = request->format ? request->format : dot ? dot + 1 : "";
    const struct format *format = formats;
    while (format->name && strcasecmp(format->name, name) != 0)
        format++;
    if (!format->name)
        refuse(request->format ? "--format takes svg, png, html or txt"
                               : "the output's name must end in .svg, .png, .html or .txt");
    else if (format->write == roof_chart_write_png && !request->output && isatty(STDOUT_FILENO))
        refuse("a PNG is not for the terminal; name a file with -o");
    else
        return format;
    return NULL;
}

static bool parse_levels(const char *text, unsigned *levels)
{
    *levels = 0;
    do {
        size_t length = strcspn(text, ",");
        unsigned found = length == 3 && strncasecmp(text, "all", 3) == 0 ? ROOF_ALL_LEVELS : 0;
        for (int level = 0; level < ROOF_LEVELS; level++) {
            const char *name = roof_level_names[level];
            if (length == strlen(name) && strncasecmp(text, name, length) == 0)
                found = 1U << level;
        }
        if (!found)
            return refuse("--levels takes dram, l2, l1, several with commas, or all");
        *levels |= found;
        text += length;
    } while (*text++);
    return true;
}

static bool parse_count(const char *flag, const char *text, size_t *count)
{
    double value = 0;
    if (!text)
        return true;
    bool all = strcasecmp(text, "all") == 0;
    if (!all && !(roof_parse_number(text, &value) && value >= 0 && value == floor(value))) {
        fprintf(stderr, "roof: --%s takes a whole number or all\n", flag);
        return false;
    }
    *count = all || value > INT32_MAX ? SIZE_MAX : (size_t)value;
    return true;
}

static bool parse_range(const char *flag, const char *text, struct roof_span *span)
{
    if (!text)
        return true;
    char *low_text = roof_allocated(strdup(text)), *high_text = low_text;
    double low = 0, high = 0;
    strsep(&high_text, ":");
    bool ok = high_text && roof_parse_number(low_text, &low) &&
              roof_parse_number(high_text, &high) && low > 0 && high >= 2 * low;
    free(low_text);
    if (ok)
        *span = (struct roof_span){log10(low), log10(high)};
    else
        fprintf(stderr, "roof: --%s takes LOW:HIGH, with LOW above 0 and HIGH at least twice LOW\n",
                flag);
    return ok;
}

static bool parse_options(const struct request *request, const struct format *format,
                          struct roof_chart_options *options)
{
    *options = roof_chart_terminal_options(request->output ? NULL : stdout);
    if (format->name_width) {
        options->name_width = format->name_width;
        options->label_width = format->name_width + VARIANT_WIDTH;
        options->labels = format->labels;
        options->listed = format->listed;
    }
    options->title = request->title;
    return (!request->levels || parse_levels(request->levels, &options->levels)) &&
           parse_count("labels", request->labels, &options->labels) &&
           parse_count("list", request->list, &options->listed) &&
           parse_range("x-range", request->x_range, &options->x) &&
           parse_range("y-range", request->y_range, &options->y);
}

static bool parse_grouping(const struct request *request, enum roof_grouping *by)
{
    *by = *request->old_files ? ROOF_BY_ORIGIN : ROOF_BY_ROW;
    if (request->by && !roof_grouping_parse(request->by, by))
        return false;
    return *by != ROOF_BY_ROW || !*request->old_files ||
           refuse("--old pairs by name, such as a kernel's; rows have no name of their own");
}

static bool same_file(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool read_run(const struct request *request, char **files, enum roof_grouping by,
                     struct roof_table *table, struct roof_steady *steady)
{
    for (; *files; files++) {
        if (request->output && same_file(request->output, *files))
            return refuse("the output would replace an input file");
        if (!roof_table_read(table, *files))
            return false;
    }
    if (request->whole_run)
        roof_steady_forget(table);
    if (!request->by || by != ROOF_BY_ROW)
        roof_layers_fold(table);
    *steady = roof_steady_of(table);
    return roof_filter_apply(&request->filter, table);
}

/* A filter may have asked for start-up alone. */
static bool has_steady_rows(const struct roof_table *table)
{
    size_t i = 0;
    while (i < table->count && !roof_row_is_steady(&table->rows[i]))
        i++;
    return i < table->count;
}

struct drawing {
    const struct format *format;
    const struct roof_chart *chart;
};

static bool draw(FILE *out, const void *content)
{
    const struct drawing *drawing = content;
    return drawing->format->write(out, drawing->chart);
}

static bool save(const char *path, const struct drawing *drawing)
{
    return path ? roof_output_save(path, draw, drawing)
                : draw(stdout, drawing) && roof_output_finish();
}

static bool plot(const struct request *request)
{
    const struct format *format = choose_format(request);
    struct roof_chart_options options;
    enum roof_grouping by;
    if (!format || !parse_options(request, format, &options) || !parse_grouping(request, &by))
        return false;

    struct roof_table run = {0}, old = {0};
    struct roof_subjects subjects = {0};
    struct roof_chart chart = {0};
    struct roof_steady steady, old_steady;
    bool ok = read_run(request, request->files, by, &run, &steady) &&
              read_run(request, request->old_files, by, &old, &old_steady) &&
              (run.count || refuse(roof_filter_is_set(&request->filter)
                                       ? "nothing to plot: no row passes the filters"
                                       : "nothing to plot: the input has no rows"));
    bool has_old = *request->old_files, has_steps = ok && roof_steady_is_found(&steady);
    char *steps = has_steps ? roof_steady_text(&steady) : NULL;
    options.steps = steps;
    options.has_modules = by == ROOF_BY_ROW || by == ROOF_BY_ORIGIN || by == ROOF_BY_MODULE;
    options.by_step =
        has_steps && has_steady_rows(&run) && (!has_old || roof_steady_is_found(&old_steady));
    ok = ok && roof_subjects_make(&subjects, &run, has_old ? &old : NULL, by, options.by_step) &&
         roof_chart_build(&chart, subjects.items, subjects.count, &options) &&
         save(request->output, &(struct drawing){format, &chart});
    free(steps);
    roof_chart_free(&chart);
    roof_subjects_free(&subjects);
    roof_table_free(&old);
    roof_table_free(&run);
    return ok;
}

int roof_command_plot(int argc, char **argv)
{
    struct request request = {.old_files = roof_array((size_t)argc, sizeof(char *))};
    bool ok = parse_arguments(argc, argv, &request);
    if (ok && request.help)
        ok = roof_usage_print(usage, 'h') == 0;
    else if (ok)
        ok = plot(&request);
    free(request.old_files);
    return ok ? 0 : ROOF_EXIT_USAGE;
}
