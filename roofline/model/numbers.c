#include "roofline/model/numbers.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static locale_t c_locale;

static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t roof_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    return c_locale;
}

bool roof_parse_number(const char *text, double *value)
{
    char *end;
    *value = strtod_l(text, &end, roof_c_locale());
    return end != text && *end == '\0' && isfinite(*value);
}

/* Writes `digits` with a point before the last `decimals` of them, and no zeros after those. */
static size_t format_digits(bool negative, unsigned long long digits, int decimals,
                            struct roof_short_text *result)
{
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char backwards[2 * sizeof result->text], *end = backwards + sizeof result->text, *start = end;
    memset(end, 0, sizeof result->text);
    for (int place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place > 0)
            *--start = '.';
        *--start = (char)('0' + digits % 10);
    }
    if (negative)
        *--start = '-';
    memcpy(result->text, start, sizeof result->text);
    return (size_t)(end - start);
}

size_t roof_format_whole(long long value, struct roof_short_text *result)
{
    unsigned long long digits = (unsigned long long)value;
    return format_digits(value < 0, value < 0 ? -digits : digits, 0, result);
}

size_t roof_format_real(double value, struct roof_short_text *result)
{
    double size = fabs(value), scale = 1;
    int decimals = 0;
    for (; size * scale < 1e7 && decimals < 11; decimals++)
        scale *= 10;
    double scaled = size * scale, digits = floor(scaled + 0.5);
    /* The rest takes an exponent, or is so near a tie that the product's rounding may decide it. */
    if (scaled >= 1e7 && digits < 1e8 && fabs(scaled - digits) < 0.4999)
        return format_digits(value < 0, (unsigned long long)digits, decimals, result);
    locale_t previous = uselocale(roof_c_locale());
    int length = snprintf(result->text, sizeof result->text, "%.8g", value);
    uselocale(previous);
    return (size_t)length;
}

static struct roof_short_text format_scaled(double value, const char *const *prefixes,
                                            const char *unit)
{
    struct roof_short_text result = {"-"};
    if (!isfinite(value))
        return result;
    for (; fabs(value) >= 999.5 && prefixes[1]; prefixes++)
        value /= 1000;
    locale_t previous = uselocale(roof_c_locale());
    snprintf(result.text, sizeof result.text,
             fabs(value) >= 999.5 && fabs(value) < 1e9 ? "%.0f%s%s%s" : "%.3g%s%s%s", value,
             **prefixes || *unit ? " " : "", *prefixes, unit);
    uselocale(previous);
    return result;
}

struct roof_short_text roof_format_si(double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E", NULL};
    return format_scaled(value, prefixes, unit);
}

struct roof_short_text roof_format_duration(double nanoseconds)
{
    static const char *const prefixes[] = {"n", "u", "m", "", NULL};
    return format_scaled(nanoseconds, prefixes, "s");
}
