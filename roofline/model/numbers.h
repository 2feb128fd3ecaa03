/* Numbers as text, whatever locale the host program has set. */
#ifndef ROOF_MODEL_NUMBERS_H
#define ROOF_MODEL_NUMBERS_H

#include <locale.h>
#include <stdbool.h>
#include <stddef.h>

/* For uselocale() around formatted output. It lives as long as the process. */
locale_t roof_c_locale(void);

/* True if all of `text` is one finite number. */
bool roof_parse_number(const char *text, double *value);

struct roof_short_text {
    char text[32];
};

/*
 * As "%lld" and "%.8g" write them in the C locale, for reports with millions of numbers, in which
 * printf() would take most of the time. Each returns the length.
 */
size_t roof_format_whole(long long value, struct roof_short_text *result);
size_t roof_format_real(double value, struct roof_short_text *result);

/* Three significant digits: "67.1 MB", "1.25 ms". An unknown value gives "-". */
struct roof_short_text roof_format_si(double value, const char *unit);
struct roof_short_text roof_format_duration(double nanoseconds);

#endif
