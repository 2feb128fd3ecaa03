#include "collector/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "collector/base/clock.h"
#include "collector/base/settings.h"
#include "roofline/model/numbers.h"
#include "roofline/model/text.h"
#include "roofline/model/write_signals.h"

static void write_printable(const char *prefix, const char *text, const char *keep, const char *end)
{
    char *shown = roof_text_printable(text, keep);
    sigset_t previous = roof_write_signals_hold();
    if (shown)
        dprintf(STDERR_FILENO, "%s%s%s", prefix, shown, end);
    roof_write_signals_drop(&previous);
    free(shown);
}

void log_text(const char *text)
{
    write_printable("", text, "\n", "");
}

static void log_line(bool with_time, const char *format, va_list arguments)
{
    char body[4096], prefix[64] = "roof: ";
    locale_t previous = uselocale(roof_c_locale());
    vsnprintf(body, sizeof body, format, arguments);
    if (with_time)
        snprintf(prefix, sizeof prefix, "roof: [%.3f] ", clock_seconds());
    uselocale(previous);
    write_printable(prefix, body, "", "\n");
}

void log_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_line(false, format, arguments);
    va_end(arguments);
}

void log_detail(const char *format, ...)
{
    if (!settings.options.verbose)
        return;
    va_list arguments;
    va_start(arguments, format);
    log_line(true, format, arguments);
    va_end(arguments);
}
