/* What the parts of the simulated CUPTI share. All of it is under the driver's lock. */
#ifndef SIM_CUPTI_PARTS_H
#define SIM_CUPTI_PARTS_H

#include <cupti_profiler_target.h>

#include "tests/sim/driver/tool.h"
#include "tests/sim/model/costs.h"
#include "tests/sim/model/knobs.h"
#include "tests/sim/model/metrics.h"

#pragma GCC visibility push(hidden)

uint32_t cupti_version(void);
/* Of the driver call that this thread is in, or was in last. */
extern _Thread_local uint32_t latest_correlation;

/* Whether kernels had records when that call began. */
extern _Thread_local bool call_began_with_records;

/* activity.c */
void *activity_submitted(const struct activity *activity);
bool activity_is_on(void);
bool activity_is_serial(void);
void activity_ended(void *record, uint64_t start, uint64_t end);

/* profiler.c: one GPU's counters, which both interfaces drive. */
struct profiler {
    CUcontext context; /* NULL while nobody has them */
    unsigned generation;
    int lock_file;

    CUpti_ProfilerRange ranges;
    CUpti_ProfilerReplayMode replay;
    size_t most_ranges;
    struct image *image;

    metric_bits set;      /* 0 without a configuration */
    metric_bits readable; /* the others read NaN */
    bool reads_zero, makes_no_ranges;

    bool in_pass, enabled;
    unsigned pass;
    /* Ranges that have not reached the image. */
    struct counted_range *staged;
    size_t staged_count, next_range;

    bool has_patched, is_corrupt;
};

CUptiResult profiler_acquire(CUcontext context, struct profiler **acquired);
void profiler_release(struct profiler *profiler);

/* For each call on the counters. It is an error if they are not held, or the context has failed. */
CUptiResult profiler_use(CUcontext context, struct profiler **used);

void profiler_set_image(struct profiler *profiler, void *image, size_t most_ranges);
CUptiResult profiler_configure(struct profiler *profiler, const uint8_t *config, size_t size);
void profiler_begin_range(struct profiler *profiler);
void profiler_end_pass(struct profiler *profiler);
/* Moves the ranges to the image, if they have had all their passes. */
void profiler_publish(struct profiler *profiler);

bool profiler_is_replaying(void);
void activity_note_replay(void);
struct treatment profiler_treatment(CUcontext context);
void profiler_counted(CUcontext context, const struct work *work);

#pragma GCC visibility pop

/* Starts a function on a context's counters, which it names `profiler`. */
#define USE_PROFILER(context)                                                                      \
    LOCKED;                                                                                        \
    struct profiler *profiler;                                                                     \
    MAY_FAIL_ON((context)->ordinal);                                                               \
    CUptiResult usable = profiler_use(context, &profiler);                                         \
    if (usable != CUPTI_SUCCESS)                                                                   \
    return usable

#endif
