/* The session back end's host half, on the NVPW library: metric names, configurations, values. */
#ifndef ROOF_COLLECTOR_SESSION_HOST_H
#define ROOF_COLLECTOR_SESSION_HOST_H

#include "collector/sources/backend.h"

struct buffer {
    uint8_t *data;
    size_t size;
};

bool session_host_load(void);
void *session_host_open(const char *chip);
bool session_host_knows(void *host, const char *metric);
bool session_host_configure(void *host, struct metric_set *set);

/* What a counter data image starts with if it is to hold these metrics. The caller frees it. */
bool session_host_prefix(void *host, const struct metric_set *set, struct buffer *prefix);

/* This comes before the ranges of an image are evaluated. */
bool session_host_range_count(void *host, struct buffer image, size_t *count);
bool session_host_evaluate(void *host, const struct metric_set *set, struct buffer image,
                           size_t range, double *values);

#endif
