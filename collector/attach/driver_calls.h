/* What the collector does at the entry and the exit of each driver call that it follows. */
#ifndef ROOF_COLLECTOR_DRIVER_CALLS_H
#define ROOF_COLLECTOR_DRIVER_CALLS_H

#include "collector/program/launch.h"

struct call_site {
    const CUpti_CallbackData *data;
    const void *parameters;
    struct queue queue;
    CUstream default_stream;
    bool is_own; /* roof makes the call itself */
};

enum call_trait {
    CALL_PASSES_GATE = 1 << 0,
    CALL_LAUNCHES = 1 << 1,
    CALL_ALSO_OWN = 1 << 2, /* `enter` also sees the calls that roof makes itself */
    CALL_WAKES = 1 << 3,    /* the launches that follow it must be seen, also outside the period */
};

#define DEFAULT_STREAM (-1)
#define UNKNOWN_STREAM (-2)
#define STREAM_OF(call, field) ((int)offsetof(call##_params, field))

/* Calls whose parameters begin alike share a handler, which reads only that part. */
struct driver_call {
    const char *names; /* a pattern of fnmatch(), for a name without its "_ptsz" or "_ptds" */
    void (*enter)(const struct call_site *site);
    void (*exit)(const struct call_site *site, bool succeeded);
    unsigned traits;
    int stream_offset; /* in the parameters */
};

/* Each table ends with an entry without names. The first entry that matches a call counts. */
extern const struct driver_call launch_calls[], graph_calls[], module_calls[], side_calls[];

/* NULL if the call is not followed. */
const struct driver_call *driver_call_named(const char *name);

#endif
