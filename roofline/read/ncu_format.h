/* The CSV of `ncu --csv`: a line for each metric, or with `--page raw` one for each launch. */
#ifndef ROOF_READ_NCU_FORMAT_H
#define ROOF_READ_NCU_FORMAT_H

#include "roofline/read/reader.h"

bool roof_ncu_is_header(const struct roof_records *records);

/*
 * Reads from the current record, a header, to the end: any number of tables, among any other text.
 * Each launch becomes a row.
 */
bool roof_ncu_read(struct roof_reader *reader);

/* Says on standard error what to collect if the rows from `first` on can't make a roofline. */
void roof_ncu_advise(const struct roof_reader *reader, size_t first);

#endif
