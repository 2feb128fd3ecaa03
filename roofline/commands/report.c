#include <stdio.h>

#include "roofline/commands/commands.h"
#include "roofline/model/status.h"
#include "roofline/read/table.h"
#include "roofline/report/ranking.h"
#include "roofline/support/output.h"

static const char usage[] =
    "Usage: roof report [options] FILE...\n\n"
    "Ranks the kernels of one or more files by the time that they would save at their roof.\n\n";

int roof_command_report(int argc, char **argv)
{
    struct roof_request request;
    int status = roof_request_parse(argc, argv, usage, &request);
    if (status != ROOF_REQUEST_READY)
        return status;
    if (request.file_count == 0 || roof_known(request.fail_above)) {
        fputs(request.file_count ? "roof: --fail-above is an option of `roof diff`\n"
                                 : "roof: report needs a file, as in `roof report roofline.csv`\n",
              stderr);
        return ROOF_EXIT_USAGE;
    }
    struct roof_table table = {0};
    bool good = true;
    for (size_t i = 0; good && i < request.file_count; i++)
        good = roof_table_read(&table, request.files[i]);
    good = good && roof_ranking_print_table(stdout, &table, &request) && roof_output_finish();
    roof_table_free(&table);
    return good ? 0 : ROOF_EXIT_USAGE;
}
