#include "roofline/read/notation.h"

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "roofline/model/numbers.h"

#define DIGITS "0123456789"
#define MAX_LENGTH 64
/* Far beyond any measurement, and small enough that no sum or product overflows. */
#define MAX_VALUE 1e30

/*
 * Most cells are a few plain digits, for which strtod() would take a third of a large report's
 * time. Up to 15 digits and their power of ten are exact doubles, so the quotient is rounded
 * correctly.
 */
static bool parse_plain(const char *text, char decimal_mark, double *value)
{
    uint64_t number = 0, scale = 0;
    int digits = 0;
    for (; *text && digits < 15; text++) {
        if (*text >= '0' && *text <= '9') {
            number = 10 * number + (uint64_t)(*text - '0');
            scale *= 10;
            digits++;
        } else if (*text == decimal_mark && digits > 0 && scale == 0) {
            scale = 1;
        } else {
            break;
        }
    }
    *value = !digits ? NAN : scale ? (double)number / (double)scale : (double)number;
    return !*text;
}

static size_t group_mark_length(const char *text, char decimal_mark)
{
    static const char *const marks[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019", NULL};
    for (const char *const *mark = marks; *text != decimal_mark && *mark; mark++) {
        if (**mark == *text && strncmp(text, *mark, strlen(*mark)) == 0)
            return strlen(*mark);
    }
    return 0;
}

/* NaN unless `text` is a number with that decimal mark, and any other mark between thousands. */
static double parse_with(const char *text, char decimal_mark)
{
    char plain[MAX_LENGTH + 1];
    text += *text == '+';
    size_t lead = strspn(text, DIGITS);
    bool may_group = lead >= 1 && lead <= 3 && *text != '0';
    char *end = mempcpy(plain, text, lead);
    text += lead;
    bool grouped = false;
    for (size_t mark; may_group && (mark = group_mark_length(text, decimal_mark));) {
        /* In India all groups but the last have two digits: 1,17,344. */
        size_t digits = strspn(text + mark, DIGITS);
        if (digits != 3 && !(digits == 2 && lead < 3 && *text == ',' && text[mark + 2] == ','))
            return NAN;
        end = mempcpy(end, text + mark, digits);
        text += mark + digits;
        grouped = true;
    }
    if (*text == decimal_mark) {
        *end++ = '.';
        text++;
    }
    if (text[strspn(text, grouped ? DIGITS : DIGITS "eE+-")])
        return NAN;
    memcpy(end, text, strlen(text) + 1);
    double value;
    return roof_parse_number(plain, &value) && value >= 0 && value <= MAX_VALUE ? value : NAN;
}

static bool says_unknown(const char *text)
{
    static const char *const words[] = {"n/a",  "(!) n/a", "#n/a", "na", "nan",
                                        "null", "none",    "-",    NULL};
    for (const char *const *word = words; *word; word++) {
        if (strcasecmp(text, *word) == 0)
            return true;
    }
    return !*text;
}

static bool parse_spelled(struct roof_notation *notation, struct roof_records *records,
                          const char *text, const char *column_name, bool whole, double *value)
{
    double with_point = parse_with(text, '.');
    double with_comma = parse_with(text, ',');
    if (isnan(with_point) && isnan(with_comma))
        return says_unknown(text) ||
               roof_records_fail(records, "%s is \"%s\", not a number from 0 to 1e30", column_name,
                                 text);
    /* Where the two differ, one has a fraction and the other is a thousand times as large. */
    if (whole && (with_point < with_comma || with_comma < with_point))
        *(with_point < with_comma ? &with_point : &with_comma) = NAN;
    if (!notation->decimal_mark && isnan(with_point) != isnan(with_comma)) {
        notation->decimal_mark = isnan(with_point) ? ',' : '.';
        notation->shown_line = records->line;
    }
    if (!notation->decimal_mark && with_point != with_comma && !notation->guessed_line) {
        notation->guessed_line = records->line;
        snprintf(notation->guessed_text, sizeof notation->guessed_text, "%.15s", text);
    }
    *value = notation->decimal_mark == ',' ? with_comma : with_point;
    return !isnan(*value) ||
           roof_records_fail(records, "%s is \"%s\", but line %ld has \"%c\" as the decimal mark",
                             column_name, text, notation->shown_line, notation->decimal_mark);
}

/* Copies a cell without the spaces around it. False if it is too long for a number. */
static bool trim(const char *cell, char text[MAX_LENGTH + 1])
{
    cell += strspn(cell, " ");
    size_t length = strlen(cell);
    while (length > 0 && cell[length - 1] == ' ')
        length--;
    *(char *)mempcpy(text, cell, length < MAX_LENGTH ? length : MAX_LENGTH) = '\0';
    return length <= MAX_LENGTH;
}

bool roof_notation_read(struct roof_notation *notation, struct roof_records *records, size_t index,
                        const char *column_name, bool whole, double *value)
{
    const char *cell = roof_records_cell(records, index);
    if (parse_plain(cell, (char)(whole ? 0 : notation->decimal_mark), value))
        return true;
    *value = NAN;
    char text[MAX_LENGTH + 1];
    if (!trim(cell, text))
        return roof_records_fail(records, "%s is \"%.40s...\", not a number", column_name, text);
    return parse_spelled(notation, records, text, column_name, whole, value);
}

bool roof_notation_try(struct roof_notation *notation, struct roof_records *records, size_t index,
                       const char *column_name, double *value)
{
    *value = NAN;
    char text[MAX_LENGTH + 1];
    if (!trim(roof_records_cell(records, index), text))
        return false;
    const char *digits = text + (*text == '-');
    if (isnan(parse_with(digits, '.')) && isnan(parse_with(digits, ',')))
        return says_unknown(text);
    bool good = parse_spelled(notation, records, digits, column_name, false, value);
    *value *= digits == text ? 1 : -1;
    return good;
}

bool roof_notation_guessed_wrong(const struct roof_notation *notation)
{
    return notation->guessed_line && notation->decimal_mark == ',';
}

bool roof_notation_check(const struct roof_notation *notation, struct roof_records *records)
{
    /* Where commas separate the cells, the point is the decimal mark unless shown otherwise. */
    if (!notation->guessed_line || notation->decimal_mark || records->separator == ',')
        return true;
    records->line = notation->guessed_line;
    return roof_records_fail(records,
                             "the mark in \"%s\" may be decimal or split thousands, and no other "
                             "number tells; save the file with commas and decimal points",
                             notation->guessed_text);
}
