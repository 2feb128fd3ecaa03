#include "collector/program/captures.h"

#include <stdatomic.h>

static atomic_int captures;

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
