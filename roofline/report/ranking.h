/* The report: points ranked by the time to win, useful work, processes and the run's totals. */
#ifndef ROOF_REPORT_RANKING_H
#define ROOF_REPORT_RANKING_H

#include "roofline/report/request.h"

/* Prints nothing and returns false if a pattern is bad. It folds the table's layers, and a depth
 * cuts its paths. */
bool roof_ranking_print_table(FILE *out, struct roof_table *table,
                              const struct roof_request *request);

#endif
