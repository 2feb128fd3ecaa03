/* A twin is a slower function of the same kernel, which also tells what work a launch did. */
#include "tests/sim/driver/driver.h"
#include "tests/sim/model/costs.h"

#define MOST_TWINS 8192

bool sim_twin_exists(CUfunction original)
{
    sim_spend_seconds(TWIN_SECONDS);
    return !(original->kernel->behaviour & (OPAQUE | SPAWNS | STRANGE));
}

CUfunction sim_twin_load(CUfunction original, double slowdown)
{
    static struct CUfunc_st twins[MOST_TWINS];
    static size_t count;
    LOCKED;
    sim_wait_for_device("a module is loaded behind work that waits");
    if (count == MOST_TWINS)
        crash("too many twins");
    CUfunction twin = &twins[count++];
    *twin = *original;
    twin->function = twin;
    twin->original = original;
    twin->slowdown = slowdown;
    return twin;
}

bool sim_twin_begin(CUfunction twin, struct sim_twin_result *result)
{
    LOCKED;
    sim_spend_seconds(TWIN_LAUNCH_SECONDS);
    twin->result = result;
    return twin->original->kernel == twin->kernel;
}

bool sim_twin_is_running(const struct sim_twin_result *result)
{
    LOCKED;
    return result->is_running;
}
