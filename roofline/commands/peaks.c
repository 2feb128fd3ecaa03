/* roof peaks: measures a GPU's ceilings and keeps them for later runs. */
#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "roofline/bench/helper.h"
#include "roofline/bench/peaks.h"
#include "roofline/commands/commands.h"
#include "roofline/commands/companion.h"
#include "roofline/commands/usage.h"
#include "roofline/model/peaks_store.h"
#include "roofline/model/status.h"
#include "roofline/support/folder.h"
#include "roofline/support/output.h"

#define BAR_WIDTH 30

static const char usage[] =
    "Usage: roof peaks [options]\n\n"
    "Measures a GPU's ceilings, which later runs on that GPU then use. Needs no counters.\n\n"
    "  -o, --output FILE  Write the ceilings to FILE as well\n"
    "      --device N     The GPU, as CUDA numbers them (default 0)\n"
    "  -v, --verbose      Print every variant's result\n"
    "  -h, --help         Show this help\n";

struct request {
    const char *output;
    char *device;
    bool verbose;
};

static void draw_bar(const struct roof_peaks *peaks)
{
    double share = fmin(peaks->share_done, 1);
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < share * BAR_WIDTH ? '#' : '.';
    /* The cursor goes back, so that a message from the helper starts at the margin. */
    fprintf(stderr, "[%s] %3.0f%% %-12s\r", bar, 100 * share, roof_peak_name(peaks->current));
}

static void follow(FILE *in, struct roof_peaks *peaks, bool verbose)
{
    bool with_bar = !verbose && isatty(STDERR_FILENO), drawn = false;
    char line[512];
    while (fgets(line, sizeof line, in)) {
        enum roof_peaks_line kind = roof_peaks_take(peaks, line);
        if (verbose && kind == ROOF_PEAKS_RATE) {
            roof_peaks_print_latest(peaks, stdout);
            fflush(stdout);
        }
        if (with_bar && kind != ROOF_PEAKS_FOREIGN) {
            draw_bar(peaks);
            drawn = true;
        }
    }
    if (drawn)
        fprintf(stderr, "%*s\r", BAR_WIDTH + 20, "");
}

static int measure(const struct request *request, struct roof_peaks *peaks)
{
    int ends[2];
    FILE *in = pipe2(ends, O_CLOEXEC) == 0 ? fdopen(ends[0], "r") : NULL;
    if (!in)
        err(ROOF_EXIT_UNAVAILABLE, "pipe");
    char *argv[] = {roof_companion_path("roof-peaks"), request->device, NULL};
    int status = argv[0] ? ROOF_EXIT_UNAVAILABLE : roof_helper_missing("roof-peaks");
    bool started = argv[0] && roof_helper_start(argv, ends[1], STDERR_FILENO);
    close(ends[1]);
    if (started) {
        follow(in, peaks, request->verbose);
        status = roof_helper_wait();
    }
    fclose(in);
    free(argv[0]);
    return status;
}

static bool store(const char *uuid, const struct roof_ceilings *ceilings)
{
    char *path = roof_peaks_path(uuid);
    if (!path) {
        warnx("there is nowhere to keep the ceilings: set HOME or XDG_CACHE_HOME");
        return false;
    }
    roof_folder_make_parents(path);
    bool saved = roof_peaks_save(path, ceilings);
    if (saved)
        printf("Runs on this GPU now use these ceilings, from %s\n", path);
    free(path);
    return saved;
}

static int run(const struct request *request)
{
    if (request->output && !roof_output_can_save(request->output))
        return ROOF_EXIT_USAGE;
    struct roof_peaks peaks = {0};
    int status = measure(request, &peaks);
    if (status != 0)
        return status;
    if (!(peaks.best[ROOF_DRAM].rate > 0)) {
        warnx("roof-peaks reported no DRAM rate; is it from another version of roof?");
        return ROOF_EXIT_UNAVAILABLE;
    }
    if (request->verbose)
        putchar('\n');
    roof_peaks_print_table(&peaks, stdout);

    struct roof_ceilings ceilings = roof_peaks_ceilings(&peaks);
    bool good = store(peaks.uuid, &ceilings);
    good &= roof_output_finish();
    if (request->output)
        good &= roof_peaks_save(request->output, &ceilings);
    return good ? 0 : ROOF_EXIT_USAGE;
}

int roof_command_peaks(int argc, char **argv)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"device", required_argument, NULL, 'd'},
        {"verbose", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct request request = {.device = "0"};
    for (int option; (option = getopt_long(argc, argv, "o:vh", options, NULL)) != -1;) {
        if (option == 'o') {
            request.output = optarg;
        } else if (option == 'd') {
            request.device = optarg;
        } else if (option == 'v') {
            request.verbose = true;
        } else {
            return roof_usage_print(usage, option);
        }
    }
    return optind < argc ? roof_usage_refuse_argument(argv[0]) : run(&request);
}
