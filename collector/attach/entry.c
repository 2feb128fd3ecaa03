/* The ways into the collector: the loader, the driver, and the calls of roof.h. */
#include <errno.h>
#include <pthread.h>

#include "collector/attach/environment.h"
#include "collector/attach/lifecycle.h"
#include "collector/attach/no_driver.h"
#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/launches/period.h"
#include "collector/program/ranges.h"

#define EXPORT __attribute__((visibility("default")))
#define MOST_DECLARED 1e30

EXPORT int InitializeInjection(void);
EXPORT void roof_hook_region_begin(const char *name);
EXPORT void roof_hook_region_end(void);
EXPORT void roof_hook_declare_work(double flops, double bytes);

static const char regions; /* stands for their domain */

__attribute__((constructor)) static void on_load(void)
{
    int saved_errno = errno;
    pthread_atfork(ranges_lock, ranges_unlock, lifecycle_after_fork);
    if (environment_asks_for_run())
        lifecycle_expect_run();
    errno = saved_errno;
}

__attribute__((destructor)) static void on_unload(void)
{
    if (lifecycle_awaits_cuda())
        no_driver_check();
}

/* The driver calls this from cuInit, as CUDA_INJECTION64_PATH tells it to. */
int InitializeInjection(void)
{
    int saved_errno = errno;
    lifecycle_start_run();
    errno = saved_errno;
    return 1;
}

void roof_hook_region_begin(const char *name)
{
    if (!settings_load())
        ranges_push(&regions, name ? name : "");
}

void roof_hook_region_end(void)
{
    if (!settings_load())
        ranges_pop(&regions);
}

void roof_hook_declare_work(double flops, double bytes)
{
    if (settings_load() || !period_includes_now())
        return;
    if (!(flops >= 0 && bytes >= 0 && flops + bytes <= MOST_DECLARED))
        log_once("roof_declare_work takes numbers from 0 to 1e30; this call is ignored");
    else if (!ranges_declare(flops, bytes))
        log_once("roof_declare_work was called outside every region; this call is ignored");
}
