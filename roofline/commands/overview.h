/* What is shown right after a run or a capture: the top of the report, and the chart. */
#ifndef ROOF_COMMANDS_OVERVIEW_H
#define ROOF_COMMANDS_OVERVIEW_H

#include <stdio.h>

#include "roofline/read/table.h"

void roof_overview_print(FILE *out, struct roof_table *table);

#endif
