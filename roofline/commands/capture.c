#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "roofline/commands/commands.h"
#include "roofline/commands/overview.h"
#include "roofline/commands/usage.h"
#include "roofline/launch/capture.h"
#include "roofline/model/numbers.h"
#include "roofline/model/status.h"
#include "roofline/support/memory.h"
#include "roofline/support/output.h"
#include "roofline/support/say.h"

static const char usage[] =
    "Usage: roof capture PID [options]\n\n"
    "Collects a few seconds of a job that was started with `roof run --standby`, over that "
    "process\n"
    "and all that it started, and shows the report and the chart. Ctrl-C ends the capture "
    "early.\n\n"
    "      --duration SECONDS  Time to collect for; 0 is until Ctrl-C (default 10)\n"
    "  -o, --output FILE       The CSV to write, or - for standard output (default roofline.csv)\n"
    "  -q, --quiet             No report and no chart\n"
    "  -h, --help              Show this help\n";

struct request {
    pid_t pid;
    double seconds;
    const char *output;
    bool quiet;
};

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool keep_earlier_file(const char *path)
{
    if (!is_file(path))
        return true;
    char *behind_links = roof_allocated(realpath(path, NULL));
    char *kept = roof_format("%s.old", behind_links);
    unlink(kept);
    bool is_kept = link(behind_links, kept) == 0 || rename(behind_links, kept) == 0;
    if (is_kept)
        roof_say("the previous file is now %s", kept);
    else
        roof_say("can't keep the previous file as %s: %s", kept, strerror(errno));
    free(kept);
    free(behind_links);
    return is_kept;
}

static bool show(const char *path)
{
    struct roof_table table = {0};
    bool is_read = roof_table_read(&table, path);
    if (table.count > 0)
        roof_overview_print(stdout, &table);
    else if (is_read)
        roof_say("the job launched no kernel in that time, or its filters left none");
    roof_table_free(&table);
    return roof_output_finish() && is_read;
}

static bool save(const struct roof_capture *capture, const struct request *request)
{
    const char *path = request->output;
    if (!path)
        return roof_capture_write(stdout, capture) && roof_output_finish();
    if (!keep_earlier_file(path) || !roof_output_save(path, roof_capture_write, capture))
        return false;
    if (request->quiet)
        return true;
    bool shown = !is_file(path) || show(path);
    roof_say("wrote %s", path);
    return shown;
}

static int run(const struct request *request)
{
    if (request->output && !roof_output_can_save(request->output))
        return ROOF_EXIT_USAGE;
    struct roof_capture capture;
    int status = roof_capture_begin(&capture, request->pid);
    if (!status) {
        roof_capture_wait(&capture, request->seconds, request->quiet);
        size_t whole = roof_capture_end(&capture);
        status = whole && !save(&capture, request) ? ROOF_EXIT_USAGE
                 : whole < capture.count           ? ROOF_EXIT_UNAVAILABLE
                                                   : 0;
    }
    roof_capture_free(&capture);
    return status;
}

int roof_command_capture(int argc, char **argv)
{
    static const struct option options[] = {
        {"duration", required_argument, NULL, 'd'},
        {"output", required_argument, NULL, 'o'},
        {"quiet", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct request request = {.seconds = 10, .output = "roofline.csv"};
    for (int option; (option = getopt_long(argc, argv, "o:qh", options, NULL)) != -1;) {
        if (option == 'o') {
            request.output = strcmp(optarg, "-") == 0 ? NULL : optarg;
        } else if (option == 'q') {
            request.quiet = true;
        } else if (option != 'd') {
            return roof_usage_print(usage, option);
        } else if (!roof_parse_number(optarg, &request.seconds) || request.seconds < 0) {
            roof_say("--duration takes a number of seconds, such as 2.5, not \"%.100s\"", optarg);
            return ROOF_EXIT_USAGE;
        }
    }
    char *end = NULL;
    long pid = optind == argc - 1 ? strtol(argv[optind], &end, 10) : 0;
    if (pid <= 0 || pid > INT_MAX || *end) {
        roof_say("capture needs the id of one process, as `roof run --standby` prints it");
        return ROOF_EXIT_USAGE;
    }
    request.pid = (pid_t)pid;
    return run(&request);
}
