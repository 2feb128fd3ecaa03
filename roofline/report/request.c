#include "roofline/report/request.h"

#include <getopt.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "roofline/analysis/caveats.h"
#include "roofline/model/status.h"
#include "roofline/support/output.h"
#include "roofline/support/say.h"

#define TOP_FOR_PEOPLE 20

static const char shared_help[] =
    "  --by " ROOF_GROUPING_CHOICES "\n"
    "                                     What makes one line (default origin, else kernel)\n"
    "  --depth N                          Count deeper ranges or modules as part of their parents\n"
    "  --format table|csv|json|markdown   The output's form (default table)\n"
    "  --kernels REGEX                    Only kernels whose name matches\n"
    "  --exclude REGEX                    Leave out kernels whose name matches\n"
    "  --nvtx REGEX                       Only launches inside a matching NVTX range\n"
    "  --where REGEX                      Only where the module, operator, phase or line matches\n"
    "  --whole-run                        Take start-up and the repeating steps together\n"
    "  --top N                            Lines to show; 0 is all (default 20; CSV, JSON: 0)\n"
    "  -h, --help                         Show this help\n"
    "\n"
    "A file is roof's CSV or that of `ncu --csv`; - is standard input.\n";

static bool refuse(const char *flag, const char *takes)
{
    fprintf(stderr, "roof: --%s takes %s\n", flag, takes);
    return false;
}

static bool parse_format(const char *word, roof_printer **print)
{
    static const struct {
        const char *name;
        roof_printer *print;
    } formats[] = {{"table", roof_print_table},
                   {"csv", roof_print_csv},
                   {"json", roof_print_json},
                   {"markdown", roof_print_markdown}};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (strcasecmp(word, formats[i].name) == 0) {
            *print = formats[i].print;
            return true;
        }
    }
    return refuse("format", "table, csv, json or markdown");
}

static bool parse_percent(char *text, double *percent)
{
    size_t length = strlen(text);
    if (length > 0 && text[length - 1] == '%')
        text[length - 1] = '\0';
    return (roof_parse_number(text, percent) && *percent >= 0) ||
           refuse("fail-above", "a percentage of 0 or more, such as 5");
}

static bool parse_count(const char *flag, const char *text, size_t *count)
{
    double value;
    if (!roof_parse_number(text, &value) || value < 0 || value > 1e9 || value != floor(value))
        return refuse(flag, "a whole number; 0 is no limit");
    *count = (size_t)value;
    return true;
}

static bool take_option(int option, struct roof_request *request)
{
    switch (option) {
    case 'b':
        return roof_grouping_parse(optarg, &request->by);
    case 'f':
        return parse_format(optarg, &request->print);
    case 'k':
        request->filter.kernels = optarg;
        return true;
    case 'x':
        request->filter.exclude = optarg;
        return true;
    case 'n':
        request->filter.nvtx = optarg;
        return true;
    case 'w':
        request->filter.where = optarg;
        return true;
    case 't':
        return parse_count("top", optarg, &request->top);
    case 'd':
        return parse_count("depth", optarg, &request->depth);
    case 'a':
        return parse_percent(optarg, &request->fail_above);
    case 'W':
        request->whole_run = true;
        return true;
    case 'D':
        request->details = true;
        return true;
    default:
        fputs("--help lists the options.\n", stderr);
        return false;
    }
}

int roof_request_parse(int argc, char **argv, const char *usage, struct roof_request *request)
{
    static const struct option options[] = {
        {"by", required_argument, NULL, 'b'},
        {"format", required_argument, NULL, 'f'},
        {"kernels", required_argument, NULL, 'k'},
        {"exclude", required_argument, NULL, 'x'},
        {"nvtx", required_argument, NULL, 'n'},
        {"where", required_argument, NULL, 'w'},
        {"top", required_argument, NULL, 't'},
        {"fail-above", required_argument, NULL, 'a'},
        {"depth", required_argument, NULL, 'd'},
        {"details", no_argument, NULL, 'D'},
        {"whole-run", no_argument, NULL, 'W'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    *request = (struct roof_request){.print = roof_print_table, .top = SIZE_MAX, .fail_above = NAN};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == 'h') {
            printf("%s%s", usage, shared_help);
            return roof_output_finish() ? 0 : ROOF_EXIT_USAGE;
        }
        if (!take_option(option, request))
            return ROOF_EXIT_USAGE;
    }
    if (request->top == SIZE_MAX && request->details)
        request->top = 1;
    if (request->top == SIZE_MAX)
        request->top = roof_request_is_for_people(request) ? TOP_FOR_PEOPLE : 0;
    request->files = argv + optind;
    request->file_count = (size_t)(argc - optind);
    return ROOF_REQUEST_READY;
}

void roof_request_note_caveats(const struct roof_request *request, struct roof_document *document,
                               unsigned caveats)
{
    for (int caveat = 0; caveat < ROOF_CAVEATS; caveat++) {
        if (caveats & 1U << caveat)
            roof_document_note(document, "%s", roof_caveats[caveat].text);
    }
    if (request->print == roof_print_csv && caveats & 1U << ROOF_CAVEAT_FOOTPRINT)
        roof_say("%s", roof_caveats[ROOF_CAVEAT_FOOTPRINT].text);
}
