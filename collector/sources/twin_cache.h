/*
 * The twins that have been made, and their launches whose counts are still to come. Under the
 * collector's lock, unless it says otherwise.
 */
#ifndef ROOF_COLLECTOR_TWIN_CACHE_H
#define ROOF_COLLECTOR_TWIN_CACHE_H

#include "collector/profile/samples.h"
#include "collector/twins/kind.h"

enum twin_state {
    TWIN_NOT_LOADED,
    TWIN_LOADED,
    TWIN_IMPOSSIBLE, /* for this group's launches */
};

/* One kind of twin for one launch. */
struct twin_order {
    const struct launch *launch;
    const struct cell *cell;
    enum twin_kind kind;
};

enum twin_state twin_cache_state(struct twin_order order);

/* Makes the twin, to be loaded when the GPU is next stopped. Returns whether there is one. */
bool twin_cache_make(struct twin_order order);
bool twin_cache_awaits_loading(void);
/* With the current context's work all ended. */
void twin_cache_load(CUcontext context);

/* Around a launch of the function that it returns, whose counts go to the sample. With NULL the
 * launch stays the kernel's own. */
CUfunction twin_cache_begin(struct twin_order order, struct sample **sample);
void twin_cache_end(const struct sample *sample, bool launched);

/* Takes in the counts that have come. Returns how many launches have given theirs so far. */
uint64_t twin_cache_collect(void);

void twin_cache_forget(CUcontext context);

#endif
