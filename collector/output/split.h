#ifndef ROOF_COLLECTOR_SPLIT_H
#define ROOF_COLLECTOR_SPLIT_H

#include "collector/output/snapshot.h"

/*
 * Replaces each of a kernel's parts by one for each origin of its cell's launches, and one for the
 * launches of unknown origin. Their launches are whole numbers, with the same sum for each part and
 * for each origin as before. False if memory runs out.
 */
bool split_by_origin(struct snapshot *snapshot, const struct kernel *kernel);

#endif
