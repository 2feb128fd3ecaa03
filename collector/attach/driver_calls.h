/* What the collector does at the entry and the exit of each driver call that it follows. */
#ifndef ROOF_COLLECTOR_DRIVER_CALLS_H
#define ROOF_COLLECTOR_DRIVER_CALLS_H

#include "collector/program/launch.h"

struct call_site {
    const CUpti_CallbackData *data;
    const void *parameters;
    struct queue queue;
    CUstream default_stream;
};

struct driver_call {
    CUpti_CallbackId id;
    /* Of the variant whose default stream is the thread's own; or 0. */
    CUpti_CallbackId per_thread_id;
    void (*enter)(const struct call_site *site);
    void (*exit)(const struct call_site *site, bool succeeded);
    int stream_offset; /* in the parameters; -1 for a call that uses the default stream */
    bool launches;
};

/* Each table ends with an id of 0. */
extern const struct driver_call work_calls[], side_calls[];

#endif
