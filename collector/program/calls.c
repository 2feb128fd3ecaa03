#include "collector/program/calls.h"

#include <stdatomic.h>

#include "collector/base/clock.h"

#define LONGEST_DRAIN_SECONDS 0.005
/* A call that outlasts the wait may block for long, so the wait is not repeated at once. */
#define DRAIN_RETRY_SECONDS 0.05

static atomic_int calls, captures;

void calls_enter(void)
{
    atomic_fetch_add(&calls, 1);
}

void calls_leave(void)
{
    atomic_fetch_sub(&calls, 1);
}

bool calls_drain(void)
{
    static double retry_at;
    double start = clock_seconds();
    while (atomic_load(&calls) != 0) {
        if (start < retry_at)
            return false;
        if (clock_seconds() > start + LONGEST_DRAIN_SECONDS)
            retry_at = start + DRAIN_RETRY_SECONDS;
        clock_sleep(20e-6);
    }
    return true;
}

void captures_add(int change)
{
    atomic_fetch_add(&captures, change);
}

bool captures_any(void)
{
    return atomic_load(&captures) > 0;
}

bool captures_include(struct queue queue)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (captures_any() && queue.stream != CU_STREAM_LEGACY)
        driver.cuStreamIsCapturing(queue.stream, &status);
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
}
