#include "roofline/commands/overview.h"

#include "roofline/chart/terminal.h"
#include "roofline/report/ranking.h"

#define KERNELS_SHOWN 10

void roof_overview_print(FILE *out, struct roof_table *table)
{
    struct roof_request request = {.print = roof_print_table, .top = KERNELS_SHOWN};
    fputc('\n', out);
    roof_ranking_print_table(out, table, &request);
    fputc('\n', out);
    roof_chart_terminal(out, table);
    fputc('\n', out);
}
