#include "collector/launches/watchdog.h"

#include <ctype.h>

#include "collector/base/clock.h"
#include "collector/base/log.h"

#define STUCK_SECONDS 5.0

static const struct kernel *_Atomic counted;
static _Atomic double since;

void watchdog_arm(const struct kernel *kernel, double seconds)
{
    since = clock_seconds() + seconds;
    counted = kernel;
}

void watchdog_disarm(void)
{
    counted = NULL;
}

void watchdog_check(void)
{
    static const struct kernel *named;
    const struct kernel *kernel = counted;
    if (!kernel || kernel == named || clock_seconds() < since + STUCK_SECONDS)
        return;
    named = kernel;
    /* The start of the name, with "." for whatever a pattern or a shell might misread. */
    char pattern[81];
    size_t length = 0;
    for (const char *at = kernel->name; *at && length < sizeof pattern - 1; at++)
        pattern[length++] =
            (char)(isalnum((unsigned char)*at) || *at == '_' || *at == ':' ? *at : '.');
    pattern[length] = '\0';
    log_message(
        "%.200s has held the program up for over %.0f s. A counted kernel runs alone: if it waits "
        "for a later "
        "launch or for the host, it can't end. Then run again with ROOF_EXCLUDE='^%s' (--exclude).",
        kernel->name, STUCK_SECONDS, pattern);
}
