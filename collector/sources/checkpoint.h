/*
 * A copy of a context's device memory, by CUPTI's checkpoint library. It lets a launch run once as
 * it is, and be replayed from the same state if its duration shows that to be affordable. There is
 * one at a time, while the gate is closed.
 */
#ifndef ROOF_COLLECTOR_CHECKPOINT_H
#define ROOF_COLLECTOR_CHECKPOINT_H

#include "collector/base/libraries.h"

/* False for good once the library has proved to be missing or unable. */
bool checkpoint_works(void);

/* The copy must fit in free device memory, or else it goes to the host. */
/* The user is told of a failure only if counts depend on it, and not just a time. */
bool checkpoint_save(CUcontext context, bool needed);
bool checkpoint_restore(void);
bool checkpoint_is_held(void);
void checkpoint_free(void);

#endif
