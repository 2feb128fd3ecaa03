/* Text that fits a terminal's width. */
#ifndef ROOF_REPORT_TEXT_SCREEN_H
#define ROOF_REPORT_TEXT_SCREEN_H

#include <stdio.h>

struct roof_text_screen {
    FILE *out;
    size_t width;
    const char *bold, *dim, *reset; /* "" without colour */
};

struct roof_text_screen roof_text_screen_of(FILE *out);

/* Any text, made printable. `style` is one of the screen's, or "". */
void roof_text_screen_wrap(const struct roof_text_screen *screen, const char *style, size_t indent,
                           const char *text);

/*
 * A command of ASCII words, of which only those in single quotes may be long. Lines end in a
 * backslash, so that they can be pasted together.
 */
void roof_text_screen_command(const struct roof_text_screen *screen, size_t indent,
                              const char *command);

#endif
