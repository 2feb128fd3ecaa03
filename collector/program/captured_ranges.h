/* The NVTX ranges that each node of a graph was captured in, by CUPTI's id. It needs no lock. */
#ifndef ROOF_COLLECTOR_CAPTURED_RANGES_H
#define ROOF_COLLECTOR_CAPTURED_RANGES_H

#include "collector/program/ranges.h"

void captured_ranges_note(uint64_t node_id, struct position position);
/* Outside every range if none was noted. */
struct position captured_ranges_of(uint64_t node_id);

#endif
