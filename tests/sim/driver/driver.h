/* What the parts of the simulated driver share. Unless noted, all of it is under the lock. */
#ifndef SIM_DRIVER_H
#define SIM_DRIVER_H

#include "tests/sim/driver/tool.h"
#include "tests/sim/model/knobs.h"

#pragma GCC visibility push(hidden)

/* calls.c. Without the lock. */

/* One that does nothing, until CUPTI is attached. */
const struct tool *tool(void);

struct call {
    CUpti_CallbackId id;
    CUpti_CallbackData data;
    uint64_t correlation_data;
};

void call_enter(struct call *call, CUpti_CallbackId id, const void *parameters, const char *symbol);
CUresult call_exit(struct call *call, CUresult result);
void announce(CUpti_CallbackId id, CUcontext context, void *descriptor);

/* Starts a call that CUPTI reports, with the call's parameters. It ends with LEAVE. */
#define ENTER_LAUNCH(name, symbol, ...)                                                            \
    struct call call;                                                                              \
    name##_params parameters = {__VA_ARGS__};                                                      \
    call_enter(&call, CUPTI_DRIVER_TRACE_CBID_##name, &parameters, symbol)
#define ENTER(name, ...) ENTER_LAUNCH(name, NULL, __VA_ARGS__)
#define LEAVE(result) call_exit(&call, result)

/* clock.c */

#define FIRST_TIMESTAMP 1000000000

/* The host's time on the device's scale, or 0 unless time is modelled. */
uint64_t clock_modelled_ns(void);
/* On that clock, the collector's thread begins its first wait before the program goes on. */
void clock_await_thread(void);

/* contexts.c. Without the lock. */

CUcontext current_context(void);

/* memory.c */

/* Whether kernel replay saves and restores what is there. */
bool memory_is_restored(CUdeviceptr address, CUcontext context);
void memory_fill(const CUDA_MEMSET_NODE_PARAMS *fill);

/* modules.c and cubin.c. Without the lock. */

enum behaviour {
    WAITS = 1 << 0,     /* for WORD_FLAG */
    POLLS = 1 << 1,     /* its code has a volatile load */
    SIGNALS = 1 << 2,   /* sets WORD_FLAG */
    PRINTS = 1 << 3,    /* a line for each run */
    FAULTS = 1 << 4,    /* the context fails for good */
    VARIES = 1 << 5,    /* works on WORD_ELEMENTS */
    INDIRECT = 1 << 6,  /* works on the words at WORD_POINTER */
    OPAQUE = 1 << 7,    /* no cubin is announced */
    UNCOUNTED = 1 << 8, /* makes no range */
    SPAWNS = 1 << 9,    /* launches a kernel like itself from the device */
    STRANGE = 1 << 10,  /* has no twin */
    TEXTURES = 1 << 11, /* has no footprint */
};

struct kernel {
    struct kernel *older;
    struct work each; /* for one element */
    unsigned behaviour;
    size_t parameter_count;
    char symbol[];
};

struct CUfunc_st {
    struct CUfunc_st *function; /* itself; in a CUkernel, the function that it stands for */
    const struct kernel *kernel;
    bool loaded;
    int most_shared_bytes;
    CUfunction original; /* These three are a twin's. */
    double slowdown;
    struct sim_twin_result *result;
    struct geometry old_geometry; /* the launch calls of CUDA 3 keep these two here */
    struct arguments old_arguments;
};

/* Loading is lazy: CUPTI hears of the code only now. It takes a CUkernel too. */
const struct kernel *function_load(CUfunction handle);
const char *function_symbol(CUfunction handle);

/* The caller frees it. */
char *cubin_make(const struct kernel *kernel, int capability, size_t *size);

/* streams.c */

struct CUstream_st {
    struct CUstream_st *older;
    uint32_t id;
    bool is_legacy, non_blocking;
    unsigned sm_count; /* of its green context, or 0 */
    uint64_t free_at;
    CUgraph capture;
    bool capture_is_invalid;
};

CUstream stream_resolve(CUstream handle, CUstream otherwise);

CUresult event_record_behind_all(CUevent event); /* It takes the lock itself. */
void event_reach(CUevent event, uint64_t timestamp);

/* queue.c and execution.c */

struct launch {
    CUfunction function;
    const struct kernel *kernel;
    struct geometry geometry;
    struct arguments arguments;
    uint64_t node;
    struct sim_twin_result *result;
};

/* Work in a stream. With no kernel, it is a wait for a flag or an event's mark. */
struct operation {
    struct operation *next;
    CUcontext context;
    CUstream stream;
    struct launch launch;
    void *record;
    const uint64_t *awaited;
    CUevent event;
};

void queue_add(struct operation operation);
bool queue_is_idle(CUstream stream);

/* Books time in a stream, and returns its start. With NULL, time in which nothing else runs. */
uint64_t queue_book(CUstream stream, uint64_t nanoseconds);
/* The stream's later work starts no sooner than this. */
void queue_follow(CUstream stream, uint64_t timestamp);

#define NO_RECORD UINT32_MAX /* for a correlation id */

void kernel_submit(const struct launch *launch, CUstream stream, uint32_t correlation);
void kernel_run(const struct operation *operation);

/* launches.c. Without the lock. */

struct launch launch_of(CUfunction handle, struct geometry geometry, void **parameters,
                        void **extra);

/* graphs.c */

CUgraph graph_new(void);
CUgraphNode graph_append(CUgraph graph, const struct launch *launch);

#pragma GCC visibility pop

#endif
