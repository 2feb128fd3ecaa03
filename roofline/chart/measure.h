/* How wide printable text is, and where to break it. */
#ifndef ROOF_CHART_MEASURE_H
#define ROOF_CHART_MEASURE_H

#include <stddef.h>

enum roof_font {
    ROOF_FONT_TERMINAL, /* in columns */
    ROOF_FONT_SANS,     /* in ems of DejaVu Sans, which few fonts are wider than */
};

double roof_measure(const char *text, enum roof_font font);

/*
 * The bytes of `text` that make its first line, ending at a newline or, if it can, at a space. It
 * moves `text` on to the next line.
 */
size_t roof_take_line(const char **text, enum roof_font font, double width);

#endif
