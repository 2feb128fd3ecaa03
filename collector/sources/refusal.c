#include "collector/sources/refusal.h"

#include <stdlib.h>
#include <unistd.h>

#include "collector/base/libraries.h"
#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "roofline/model/status.h"

static atomic_int exit_status;

void refusal_report(struct roof_refusal refusal)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&said))
        return;
    refusal.cupti_version = libraries.found.version;
    refusal.driver_version = libraries.driver_version;
    char *text = NULL;
    size_t size;
    FILE *message = open_memstream(&text, &size);
    int status = message ? roof_refusal_explain(&refusal, message) : ROOF_EXIT_UNAVAILABLE;
    if (message && fclose(message) == 0)
        log_text(text);
    free(text);
    roof_status_send(ROOF_EVENT_REFUSED, "%d %s", refusal.cupti_result,
                     refusal.call ? refusal.call : "");
    if (settings.options.require_counters)
        exit_status = status;
}

int refusal_exit_status(void)
{
    return atomic_load_explicit(&exit_status, memory_order_relaxed);
}

void refusal_exit_if_required(void)
{
    if (refusal_exit_status()) {
        fflush(NULL);
        _exit(refusal_exit_status());
    }
}
