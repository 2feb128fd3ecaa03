/* roof's own CSV. */
#ifndef ROOF_READ_OWN_FORMAT_H
#define ROOF_READ_OWN_FORMAT_H

#include "roofline/read/reader.h"

/* Whether the record names the kernel's column or the schema's, and another. */
bool roof_own_names_columns(const struct roof_records *records);

/* Whether it also names all that a table needs. */
bool roof_own_is_header(const struct roof_records *records);

/* Reads from the current record, a header, to the end. */
bool roof_own_read(struct roof_reader *reader);

#endif
