/* What a launch can touch besides its own device's memory, which is all that a replay restores. */
#ifndef ROOF_COLLECTOR_REACH_H
#define ROOF_COLLECTOR_REACH_H

#include "collector/program/device.h"
#include "collector/program/kernel.h"

/*
 * The program shares device memory with another process, GPU or network card, or it is unknown
 * whether it does. Safe from any thread.
 */
void reach_note_shared(void);

/* The rest is under the collector's lock. */

/* It has pinned this much host memory, which kernels can reach. */
void reach_note_pinned(const void *start, size_t size);
/* It has copied these bytes, maybe to the device. A pointer among them can reach any kernel. */
void reach_note_copy(uint64_t source, size_t size);

/* It has allocated managed memory. A replay saves that too, wherever it is. */
void reach_note_managed(size_t size);
double reach_managed_bytes(void);

/* A kernel that polls memory which the host or another GPU can write may wait for them. */
void reach_judge_waiting(const struct device *device, const struct launch *launch,
                         struct kernel *kernel);

bool reach_is_restored_by_replay(const struct device *device, const struct launch *launch,
                                 const struct kernel *kernel);

#endif
