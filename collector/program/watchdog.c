#include "collector/program/watchdog.h"

#include <ctype.h>
#include <stdlib.h>

#include "collector/base/clock.h"
#include "collector/base/log.h"
#include "roofline/model/text.h"

#define STUCK_SECONDS 5.0

static const struct function *_Atomic counted;
static _Atomic double since;

void watchdog_arm(const struct function *function)
{
    since = clock_seconds();
    counted = function;
}

void watchdog_disarm(void)
{
    counted = NULL;
}

void watchdog_check(void)
{
    static const struct function *named;
    const struct function *function = counted;
    if (!function || function == named || clock_seconds() < since + STUCK_SECONDS)
        return;
    named = function;
    /* The start of the name, with "." for whatever a pattern or a shell might misread. */
    char pattern[81];
    size_t length = 0;
    for (const char *at = function->name; *at && length < sizeof pattern - 1; at++)
        pattern[length++] =
            (char)(isalnum((unsigned char)*at) || *at == '_' || *at == ':' ? *at : '.');
    pattern[length] = '\0';
    char *name = roof_text_printable(function->name, "");
    log_message(
        "%.200s has been counted for %.0f s. A counted kernel runs alone: if it waits for a later "
        "launch or for the host, it can't end. Then run again with ROOF_EXCLUDE='^%s' (--exclude).",
        name ? name : pattern, STUCK_SECONDS, pattern);
    free(name);
}
