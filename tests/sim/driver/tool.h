/* What the simulated CUPTI sees of the simulated driver. */
#ifndef SIM_TOOL_H
#define SIM_TOOL_H

#include <stdbool.h>

#include <cupti.h>

#include "tests/sim/driver/api.h"
#include "tests/sim/model/work.h"

struct CUctx_st {
    int ordinal;
    bool alive;
    unsigned generation; /* a reset makes a new one */
    CUresult fault;
    size_t replay_bytes, checkpoint_bytes; /* that their copies hold on the device */
};

struct geometry {
    unsigned grid[3], block[3], shared_bytes, cluster;
};

/* Something on the device that leaves an activity record. A copy has no symbol. */
struct activity {
    const char *symbol;
    struct geometry geometry;
    int ordinal;
    uint32_t stream, correlation;
    uint64_t node;
};

/* How the profiler has the launches in a context run. */
struct treatment {
    bool timed_alone, in_pass;
    bool counted, patched, uses_hardware;
    bool kernel_replay;
    unsigned runs;
};

/* The two callbacks come without the lock; all else comes under it. */
struct tool {
    void (*call)(CUpti_CallbackId id, const CUpti_CallbackData *data);
    void (*resource)(CUpti_CallbackId id, const CUpti_ResourceData *data);
    /* Returns a record to hand to ended(), or NULL. */
    void *(*submitted)(const struct activity *activity);
    void (*ended)(void *record, uint64_t start, uint64_t end);
    struct treatment (*treatment)(CUcontext context);
    void (*counted)(CUcontext context, const struct work *work);
};

void sim_attach(const struct tool *attached);

/* One lock guards the driver and CUPTI. LOCKED holds it to the end of the block. */
int sim_lock(void);
void sim_unlock(const int *unused);
#define LOCKED __attribute__((cleanup(sim_unlock), unused)) const int locked = sim_lock()

/* The rest is called under the lock. */

/* The latest time that the device has reached. */
uint64_t sim_timestamp(void);

/* Whether the host can know of what the device does at that time. */
bool sim_has_passed(uint64_t timestamp);

/* Copies all device memory this many times: to the device if it fits there, and else to the host.
 * Returns the bytes that the copy takes on the device. */
size_t sim_copy_memory(CUcontext context, unsigned times);
void sim_save_memory(CUcontext context);
void sim_restore_memory(CUcontext context);

/* Waits for all work, which hangs if some of it waits for later work. */
void sim_wait_for_device(const char *who);

/* For a call that is forbidden while any stream is being captured. */
void sim_disturb_captures(void);

void sim_note_flush(void);

uint64_t sim_node_id(CUgraphNode node);

#endif
