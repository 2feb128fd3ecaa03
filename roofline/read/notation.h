/*
 * Numbers as spreadsheets and Nsight Compute spell them: "1234.5", "1,234.5", "1.234,5", "1 234,5",
 * "1.2E+03". "1,234" can be read two ways, so a file's other numbers decide which mark is its
 * decimal one.
 */
#ifndef ROOF_READ_NOTATION_H
#define ROOF_READ_NOTATION_H

#include <stdbool.h>

#include "roofline/read/records.h"

/* Start from all zeros. */
struct roof_notation {
    char decimal_mark; /* 0 until a number has shown it; meanwhile a point is assumed */
    long shown_line;
    long guessed_line; /* of the first number that was read on that assumption */
    char guessed_text[16];
};

/*
 * Reads a cell of the current record. One that is empty or says "n/a" is NaN. For a quantity that
 * is `whole`, the mark in "1.234" or "1,234" splits thousands.
 */
bool roof_notation_read(struct roof_notation *notation, struct roof_records *records, size_t index,
                        const char *column_name, bool whole, double *value);

/*
 * The same for a column that no roofline needs. The number may have a minus sign, and a cell that
 * holds none gives NaN and false without failing the file.
 */
bool roof_notation_try(struct roof_notation *notation, struct roof_records *records, size_t index,
                       const char *column_name, double *value);

/* Whether numbers were read with a decimal point before the file proved to use a comma. */
bool roof_notation_guessed_wrong(const struct roof_notation *notation);

/* At the end of the file: fails if its numbers could be read either way. */
bool roof_notation_check(const struct roof_notation *notation, struct roof_records *records);

#endif
