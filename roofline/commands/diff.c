#include <stdio.h>

#include "roofline/analysis/layers.h"
#include "roofline/analysis/steady.h"
#include "roofline/analysis/totals.h"
#include "roofline/commands/commands.h"
#include "roofline/model/status.h"
#include "roofline/report/difference.h"
#include "roofline/support/output.h"

static const char usage[] =
    "Usage: roof diff [options] OLD NEW\n\n"
    "Shows what moved between two runs in time, FLOPs, bytes and intensity, and what came or "
    "went.\n\n"
    "  --fail-above PERCENT               Exit with 1 if a line, the GPU time or the step slowed\n"
    "                                     by more than this, and by more than noise\n";

static bool read_run(struct roof_table *table, size_t which, const struct roof_request *request)
{
    if (!roof_table_read(table, request->files[which]))
        return false;
    if (request->whole_run)
        roof_steady_forget(table);
    roof_layers_fold(table);
    if (!roof_filter_apply(&request->filter, table))
        return false;
    /* A run that recorded nothing must not pass the check. */
    if (!roof_known(request->fail_above) || roof_totals_of_table(table).time_ns > 0)
        return true;
    fprintf(stderr, "roof: the %s run has no timed kernel to compare%s\n", which ? "new" : "old",
            roof_filter_is_set(&request->filter) ? " that passes the filter" : "");
    return false;
}

int roof_command_diff(int argc, char **argv)
{
    struct roof_request request;
    int status = roof_request_parse(argc, argv, usage, &request);
    if (status != ROOF_REQUEST_READY)
        return status;
    if (request.file_count != 2 || request.details) {
        fputs(request.details ? "roof: --details is an option of `roof report`\n"
                              : "roof: diff needs two files, as in `roof diff OLD NEW`\n",
              stderr);
        return ROOF_EXIT_USAGE;
    }
    struct roof_table before = {0}, after = {0};
    status = ROOF_EXIT_USAGE;
    if (read_run(&before, 0, &request) && read_run(&after, 1, &request)) {
        bool regression = roof_difference_print(stdout, &before, &after, &request);
        if (roof_output_finish())
            status = regression ? ROOF_EXIT_FAILED_CHECK : 0;
    }
    roof_table_free(&before);
    roof_table_free(&after);
    return status;
}
