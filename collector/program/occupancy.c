#include "collector/program/occupancy.h"

#include <sys/param.h>

enum {
    LANES = 32,
    QUARTERS = 4,        /* of a multiprocessor; a warp's registers lie in one */
    REGISTER_STEP = 256, /* for a warp */
};

int occupancy_blocks(const struct device *device, int threads, int registers, int shared_bytes)
{
    const struct sm_limits *sm = &device->sm;
    if (threads <= 0 || registers <= 0)
        return 0;
    int warps = howmany(threads, LANES), shared_step = device->major < 8 ? 256 : 128;
    int by_registers =
        sm->registers / QUARTERS / roundup(registers * LANES, REGISTER_STEP) * QUARTERS;
    int blocks = MIN(sm->blocks, MIN(sm->threads / LANES, by_registers) / warps);
    int shared = roundup(shared_bytes + sm->shared_bytes_kept, shared_step);
    return shared ? MIN(blocks, sm->shared_bytes / shared) : blocks;
}
