#include <stdio.h>

#include "roofline/commands/commands.h"
#include "roofline/model/status.h"
#include "roofline/read/table.h"
#include "roofline/report/ranking.h"
#include "roofline/support/output.h"
#include "roofline/support/say.h"

static const char usage[] =
    "Usage: roof report [options] FILE...\n\n"
    "Ranks the work in one or more files by the time that it would save at its roof.\n\n"
    "  --details                          Show all that the first line's rows hold, and its ncu\n"
    "                                     command; choose it with --where or --kernels\n";

static const char *misuse(const struct roof_request *request)
{
    if (request->file_count == 0)
        return "report needs a file, as in `roof report roofline.csv`";
    if (roof_known(request->fail_above))
        return "--fail-above is an option of `roof diff`";
    if (request->details && request->print != roof_print_table)
        return "--details is for the table; with --by row, CSV and JSON hold the same";
    return NULL;
}

int roof_command_report(int argc, char **argv)
{
    struct roof_request request;
    int status = roof_request_parse(argc, argv, usage, &request);
    if (status != ROOF_REQUEST_READY)
        return status;
    if (misuse(&request)) {
        roof_say("%s", misuse(&request));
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
