/*
 * The rows of a table of driver calls. Variants of a call whose parameters begin alike share a
 * handler, which reads only that part.
 */
#ifndef ROOF_COLLECTOR_CALL_TABLE_H
#define ROOF_COLLECTOR_CALL_TABLE_H

#include "collector/attach/driver_calls.h"
#include "collector/base/thread.h"

#define WITH_LOCK(statement)                                                                       \
    do {                                                                                           \
        pthread_mutex_lock(&collector_lock);                                                       \
        statement;                                                                                 \
        pthread_mutex_unlock(&collector_lock);                                                     \
    } while (0)

/* A name is only ever pasted, since cuda.h has macros that would turn it into a later version's. */
#define ID(name) CUPTI_DRIVER_TRACE_CBID_##name
#define NO_STREAM (-1)
#define STREAM_OF(parameters, field) (int)offsetof(parameters, field)

/* clang-format off */
#define PLAIN(name, enter, exit) {CUPTI_DRIVER_TRACE_CBID_##name, 0, enter, exit, NO_STREAM, false}
#define DEFAULT_STREAM(name, enter, exit)                                                          \
    {CUPTI_DRIVER_TRACE_CBID_##name, ID(name##_ptds), enter, exit, NO_STREAM, false}
#define STREAMED(name, field, enter, exit)                                                         \
    {CUPTI_DRIVER_TRACE_CBID_##name, ID(name##_ptsz), enter, exit,                                 \
     STREAM_OF(name##_params, field), false}
#define LAUNCH(name, enter, exit)                                                                  \
    {CUPTI_DRIVER_TRACE_CBID_##name, ID(name##_ptsz), enter, exit,                                 \
     STREAM_OF(name##_params, hStream), true}
#define OLD_LAUNCH(name, stream)                                                                   \
    {CUPTI_DRIVER_TRACE_CBID_##name, 0, enter_old_launch, exit_graph_launch, stream, true}
/* clang-format on */

/* Ids never change. These came after CUDA 12.0, whose headers must do. */
enum {
    GRAPH_EXEC_NODE_SET_PARAMS = 714,
    STREAM_BEGIN_CAPTURE_TO_GRAPH = 720,
    GREEN_CTX_STREAM_CREATE = 758,
    MEMCPY_BATCH_ASYNC = 776,
    MEMCPY_BATCH_ASYNC_V2 = 796,
    EVENT_ELAPSED_TIME_V2 = 780,
};

#endif
