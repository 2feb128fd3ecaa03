/* What a launch can touch besides its own device's memory, which is all that a replay restores. */
#ifndef ROOF_COLLECTOR_REACH_H
#define ROOF_COLLECTOR_REACH_H

#include "collector/program/device.h"
#include "collector/program/launch.h"

/* All of these are under the collector's lock. */

/* The program has pinned this much host memory, which kernels can reach. */
void reach_note_pinned(const void *start, size_t size);
/* It copies these bytes to the device. A pointer among them can reach any kernel. */
void reach_note_upload(const void *bytes, size_t size);
/* The same for a copy whose source may be on either side. */
void reach_note_copy(uint64_t source, size_t size);
/* It shares device memory with another process, GPU or network card. */
void reach_note_shared(void);

/* A kernel that polls memory which the host or another GPU can write may wait for them at any time.
 */
void reach_judge_waiting(const struct device *device, const struct launch *launch,
                         struct function *function);

/* OBSTACLE_NONE if a replay leaves the program's results as they are. */
enum obstacle reach_replay_obstacle(const struct device *device, const struct launch *launch,
                                    const struct function *function);

#endif
