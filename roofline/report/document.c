#include "roofline/report/document.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "roofline/model/names.h"
#include "roofline/model/text.h"
#include "roofline/support/memory.h"

const char *roof_document_text(struct roof_document *document, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return roof_pool_take(&document->texts, roof_allocated(roof_text_printable(text, "")));
}

size_t roof_sheet_shown(const struct roof_document *document, const struct roof_sheet *sheet)
{
    size_t top = sheet->top ? sheet->top : document->top;
    return top && top < sheet->count ? top : sheet->count;
}

char **roof_sheet_names(const struct roof_document *document, const struct roof_sheet *sheet,
                        size_t width)
{
    const struct roof_field *field = sheet->fields;
    while (field->style != ROOF_STYLE_NAME)
        field++;
    size_t count = roof_sheet_shown(document, sheet);
    const char **names = roof_array(count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        union roof_item item;
        sheet->fill(document->context, i, &item);
        names[i] = roof_field_text(field, &item);
    }
    char **short_names = roof_allocated(roof_names_shorten(names, count, width));
    free(names);
    return short_names;
}

struct roof_short_text roof_styled(enum roof_style style, double value)
{
    struct roof_short_text result = {"-"};
    if (!isfinite(value))
        return result;
    if (style == ROOF_STYLE_PERCENT && value > 0 && value < 0.05)
        return (struct roof_short_text){"<0.1%"};
    const char *sign = value > 0 ? "+" : "";
    double size = fabs(value);
    switch (style) {
    case ROOF_STYLE_METRIC:
        if (value >= 999.5)
            return roof_format_si(value, "");
        snprintf(result.text, sizeof result.text, "%.3g", value);
        return result;
    case ROOF_STYLE_SI:
        return roof_format_si(value, "");
    case ROOF_STYLE_GIGA:
        return roof_format_si(value * 1e9, "");
    case ROOF_STYLE_DURATION:
        return roof_format_duration(value);
    case ROOF_STYLE_DURATION_CHANGE:
        snprintf(result.text, sizeof result.text, "%s%.30s", sign,
                 roof_format_duration(value).text);
        return result;
    case ROOF_STYLE_PERCENT:
    case ROOF_STYLE_PERCENT_CHANGE:
        snprintf(result.text, sizeof result.text, size < 1e6 ? "%s%.*f%%" : "%s%.*e%%",
                 style == ROOF_STYLE_PERCENT ? "" : sign, size > 0 && size < 9.95, value);
        return result;
    case ROOF_STYLE_WHOLE:
        snprintf(result.text, sizeof result.text, "%.10g", value);
        return result;
    default:
        snprintf(result.text, sizeof result.text, size >= 999.5 && size < 1e6 ? "%.0f" : "%.3g",
                 value);
        return result;
    }
}

size_t roof_plain(enum roof_style style, double value, struct roof_short_text *result)
{
    result->text[0] = '\0';
    if (!isfinite(value))
        return 0;
    bool whole = style == ROOF_STYLE_WHOLE || style == ROOF_STYLE_DURATION ||
                 style == ROOF_STYLE_DURATION_CHANGE;
    if (fabs(value) < 1e18 && (whole || value == (double)(long long)value))
        return roof_format_whole(llround(value), result);
    return roof_format_real(value, result);
}
