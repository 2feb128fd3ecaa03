/* The two CUPTI interfaces that can read counters, behind one table of functions. */
#ifndef ROOF_COLLECTOR_BACKEND_H
#define ROOF_COLLECTOR_BACKEND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_METRICS 128

struct CUctx_st;

/* Metrics that are counted together. */
struct metric_set {
    const char *names[MAX_METRICS];
    size_t count;
    bool patches_code; /* some are counted by code patched into the kernel */
    /* Filled in by configure(). */
    unsigned hardware_passes;
    uint8_t *image;
    size_t image_size;
};

enum window_style {
    /*
     * Each launch runs once. A set of several hardware passes takes one launch for each, all of the
     * same work, and yields one range.
     */
    WINDOW_IN_PLACE,
    /* CUPTI runs the launch once for each hardware pass, and restores device memory in between. */
    WINDOW_REPLAY,
};

/*
 * A window is a part of the run in which one set is programmed. Each launch between begin() and
 * end() makes one range of counts; other launches run as usual. A function that returns false or
 * NULL leaves its cause for failure_take().
 */
struct backend {
    const char *name;
    /* Whether the loaded CUPTI has this interface. */
    bool (*load)(void);

    /* These need no GPU. A host describes one chip. */
    void *(*host_open)(const char *chip);
    bool (*host_knows)(void *host, const char *metric);
    bool (*host_configure)(void *host, struct metric_set *set);

    /* `all` has every metric that any window will count. */
    void *(*create)(void *host, const struct metric_set *all);
    bool (*open)(void *counters, struct CUctx_st *context, const struct metric_set *set,
                 enum window_style style, size_t capacity);
    bool (*begin)(void *counters);
    bool (*end)(void *counters);
    bool (*close)(void *counters, size_t *range_count);
    /* One value for each metric of the window just closed. */
    bool (*read)(void *counters, size_t range, double *values);
    /* Gives the GPU's counters back, from any state. */
    void (*release)(void *counters);
};

/* On cuptiProfilerBeginSession and the NVPW host library: every CUPTI from 12.0 to 13. */
extern const struct backend session_backend;
/* On the Range Profiler, from CUPTI 12.6 on. It never loads if roof was built with older headers.
 */
extern const struct backend range_backend;

#endif
