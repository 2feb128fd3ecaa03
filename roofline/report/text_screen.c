#include "roofline/report/text_screen.h"

#include <string.h>

#include "roofline/chart/measure.h"
#include "roofline/model/text.h"
#include "roofline/support/memory.h"
#include "roofline/support/tty.h"

#define LEAST_WIDTH 40
#define WIDTH_OF_FILES 120

struct roof_text_screen roof_text_screen_of(FILE *out)
{
    long width = roof_tty_width(fileno(out), WIDTH_OF_FILES);
    struct roof_text_screen screen = {out, width < LEAST_WIDTH ? LEAST_WIDTH : (size_t)width, "",
                                      "", ""};
    if (roof_tty_has_colour(fileno(out))) {
        screen.bold = "\033[1m";
        screen.dim = "\033[2m";
        screen.reset = "\033[0m";
    }
    return screen;
}

void roof_text_screen_wrap(const struct roof_text_screen *screen, const char *style, size_t indent,
                           const char *text)
{
    char *printable = roof_allocated(roof_text_printable(text, ""));
    for (const char *rest = printable; *rest;) {
        const char *line = rest;
        size_t length = roof_take_line(&rest, ROOF_FONT_TERMINAL, (double)(screen->width - indent));
        fprintf(screen->out, "%*s%s%.*s%s\n", (int)indent, "", style, (int)length, line,
                *style ? screen->reset : "");
    }
    free(printable);
}

/*
 * Returns the column after it. The shell joins quoted pieces into one word if nothing but the end
 * of a line is between them.
 */
static size_t print_quoted(const struct roof_text_screen *screen, size_t column, const char *text,
                           size_t length)
{
    /* Each line needs two quotes, and a space and a backslash. */
    for (size_t room; length > (room = screen->width - column - 4); column = 0) {
        fprintf(screen->out, "'%.*s'\\\n", (int)room, text);
        text += room;
        length -= room;
    }
    fprintf(screen->out, "'%.*s'", (int)length, text);
    return column + length + 2;
}

void roof_text_screen_command(const struct roof_text_screen *screen, size_t indent,
                              const char *command)
{
    for (size_t column = 0; *command;) {
        size_t length = strcspn(command, " "), gap = column ? 1 : indent;
        if (column && column + gap + length + 2 > screen->width) {
            fputs(" \\\n", screen->out);
            column = 0;
            gap = 2 * indent;
        }
        fprintf(screen->out, "%*s", (int)gap, "");
        column += gap;
        if (*command == '\'')
            column = print_quoted(screen, column, command + 1, length - 2);
        else
            column += fwrite(command, 1, length, screen->out);
        command += length + (command[length] == ' ');
        if (!*command)
            fputc('\n', screen->out);
    }
}
