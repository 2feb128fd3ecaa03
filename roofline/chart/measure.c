#include "roofline/chart/measure.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* Advances in thousandths of an em, from the space to the tilde. */
static const short sans_widths[] = {
    318, 401, 460, 838, 636, 950, 780, 275, 390, 390, 500, 838, 318, 361,  318, 337, 636, 636, 636,
    636, 636, 636, 636, 636, 636, 636, 337, 337, 838, 838, 838, 531, 1000, 684, 686, 698, 770, 632,
    575, 775, 752, 295, 295, 656, 557, 863, 748, 787, 603, 787, 695, 635,  611, 732, 684, 989, 685,
    611, 685, 390, 337, 390, 838, 500, 500, 613, 635, 550, 635, 615, 352,  635, 634, 278, 278, 579,
    278, 974, 634, 612, 635, 635, 411, 521, 392, 634, 592, 818, 592, 592,  525, 636, 337, 636, 838,
};
_Static_assert(sizeof sans_widths / sizeof *sans_widths == '~' - ' ' + 1, "printable ASCII");

/* The width of the first character, which `text` then moves past. */
static double advance(const char **text, enum roof_font font)
{
    unsigned char first = (unsigned char)**text;
    if (first >= ' ' && first <= '~') {
        ++*text;
        return font == ROOF_FONT_SANS ? sans_widths[first - ' '] / 1000.0 : 1;
    }
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t previous = uselocale(utf8);
    wchar_t character = 0;
    int length = mbtowc(&character, *text, strnlen(*text, MB_CUR_MAX));
    int columns = abs(wcwidth(character));
    uselocale(previous);
    *text += length > 0 ? length : 1;
    /* Letters of other alphabets take about 0.7 em, and ideographs 1. */
    return font == ROOF_FONT_SANS ? fmin(0.7 * columns, 1) : columns;
}

double roof_measure(const char *text, enum roof_font font)
{
    double width = 0;
    while (*text)
        width += advance(&text, font);
    return width;
}

size_t roof_take_line(const char **text, enum roof_font font, double width)
{
    const char *start = *text, *end = start, *space = NULL, *between_names = NULL;
    while (*end && *end != '\n') {
        if (*end == ' ' && end > start)
            *(end[-1] == ';' || end[-1] == ':' ? &between_names : &space) = end;
        const char *next = end;
        width -= advance(&next, font);
        if (width < 0 && end > start) {
            end = between_names ? between_names : space ? space : end;
            break;
        }
        end = next;
    }
    *text = end + (*end == ' ' || *end == '\n');
    return (size_t)(end - start);
}
