/*
 * A kernel's twin is its own machine code with counting added, launched in its place. This is all
 * that the collector needs of them; docs/twins.md says how they work.
 *
 * Call twin_driver_bind() first. Functions that take a twin need its context to be current, except
 * for twin_cost() and twin_poll(). Each may be called from any thread, unless it says otherwise.
 */
#ifndef ROOF_TWINS_TWINS_H
#define ROOF_TWINS_TWINS_H

#include "collector/twins/counts.h"
#include "collector/twins/loader/driver.h"

/* For CUPTI's resource callbacks. They make no call to the driver, and skip the twins' modules. */
void twins_remember(CUcontext context, uint32_t module_id, const void *cubin, size_t size);
void twins_forget_module(CUcontext context, uint32_t module_id);
/* Counts that have not been polled are lost. The twins must still be freed. */
void twins_forget_context(CUcontext context);

/*
 * These tell apart kernels of one name, such as Triton's and cuDNN's. Before a call that may load a
 * module, expect one. If one was loaded by its end, name it on that thread. With lazy loading, that
 * includes calls that get or set a kernel's attributes.
 */
void twins_expect_module(void);
bool twins_module_was_loaded(void);
void twins_name_module(CUmodule module);
/* Modules may have been loaded or unloaded unseen. Only those named from now on get twins. */
void twins_note_gap(void);

/* The device's memory was set back to an earlier state, while no twin was running. */
void twins_note_restore(void);

/* Whether this thread is loading or unloading a module of roof's own. */
bool twins_are_loading(void);

struct twin;

struct twin_request {
    CUcontext context;
    CUfunction function; /* loaded, and not a CUkernel */
    const char *symbol;
    enum twin_kind kind;
    unsigned habits; /* for tests: see stubs/room.h */
};

/*
 * Makes the machine code, or returns NULL. It takes up to tens of milliseconds, and neither waits
 * for the GPU nor takes its memory. One thread at a time, to bound the host's memory. Here and in
 * twin_load(), the reason AT_THE_LIMIT lasts only until other twins are freed.
 */
struct twin *twin_prepare(const struct twin_request *request, struct why *why);

struct twin_cost {
    size_t device_bytes; /* that loading it would take now, with what it is the first to need */
    size_t host_bytes;   /* that it holds from twin_prepare() on */
    size_t bytes_for_each_warp; /* that it writes to hand in its counts, at least */
    bool has_more_registers;
};

struct twin_cost twin_cost(const struct twin *twin);

/*
 * The driver may wait here until the context's running kernels have ended, and meanwhile hold up
 * other threads' launches. So it is safe only when no kernel that is running or queued waits for
 * work that is yet to be submitted. It is no part of a capture. One thread at a time.
 */
bool twin_load(struct twin *twin, struct why *why);
/* As for twin_load(). All its launches must have been polled to their end. */
void twin_free(struct twin *twin);

struct twin_launch {
    CUstream stream; /* CU_STREAM_LEGACY or CU_STREAM_PER_THREAD for a default stream */
    uint64_t blocks;
    unsigned threads, shared_bytes;
    bool is_cooperative;
    struct bytes arguments; /* laid out as the kernel gets them */
};

struct twin_run;

/*
 * Gives the function to launch in the kernel's place, with all else unchanged. NULL means that this
 * launch must be the kernel's own; a later one may still be the twin's. It does not wait.
 */
struct twin_run *twin_begin(struct twin *twin, const struct twin_launch *launch,
                            CUfunction *instead, struct why *why);
/* After the launch, also a failed one, on the same thread. It queues one small kernel behind it. */
void twin_end(struct twin_run *run);
/* After twin_end(). Returns true once, with the counts, and frees the run. It calls no driver. */
bool twin_poll(struct twin_run *run, struct twin_counts *counts);

#endif
