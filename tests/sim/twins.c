/*
 * Takes the place of collector/twins in a second libroof.so. The simulated kernels are no real
 * code, so their twins come from the simulated driver.
 */
#include "collector/twins/twins.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

#include "tests/sim/driver/api.h"
#include "tests/sim/model/knobs.h"

struct twin {
    CUfunction original, function;
    bool with_footprint, is_kept; /* from a launch's begin to its end */
    bool is_census;
};

struct twin_run {
    struct twin *twin;
    struct sim_twin_result result;
    bool with_footprint, is_census;
};

struct twin_driver twin_driver;

static struct {
    __typeof__(sim_twin_exists) *exists;
    __typeof__(sim_twin_load) *load;
    __typeof__(sim_twin_begin) *begin;
    __typeof__(sim_twin_is_running) *is_running;
} sim;
static int twin_count;
/* The latest launch with the footprint, whose board serves one stream at a time. */
static const struct sim_twin_result *board;
static CUstream stream;

const char *twin_driver_bind(void *library)
{
    *(void **)&sim.exists = dlsym(library, "sim_twin_exists");
    *(void **)&sim.load = dlsym(library, "sim_twin_load");
    *(void **)&sim.begin = dlsym(library, "sim_twin_begin");
    *(void **)&sim.is_running = dlsym(library, "sim_twin_is_running");
    return NULL;
}

/* The driver knows every kernel's code, so nothing has to be kept. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
void twins_remember(CUcontext context, uint32_t module_id, const void *cubin, size_t size)
{
}
void twins_forget_module(CUcontext context, uint32_t module_id)
{
}
void twins_forget_context(CUcontext context)
{
}
void twins_expect_module(void)
{
}
void twins_name_module(CUmodule module)
{
}
void twins_note_restore(void)
{
}

void twins_note_gap(void)
{
}

bool twins_module_was_loaded(void)
{
    return false;
}

bool twins_are_loading(void)
{
    return false;
}

struct twin_cost twin_cost(const struct twin *twin)
{
    return (struct twin_cost){.bytes_for_each_warp = SIM_TWIN_BYTES,
                              .has_more_registers = knob_is("SIM_TWINS", "larger")};
}
// NOLINTEND(misc-unused-parameters)

struct twin *twin_prepare(const struct twin_request *request, struct why *why)
{
    bool is_possible =
        (sim.exists(request->function) || REFUSE(why, "it has an unknown instruction")) &&
        (twin_count < knob_number("SIM_MOST_TWINS", 1e9) || REFUSE(why, AT_THE_LIMIT));
    struct twin *twin = is_possible ? allocate(sizeof *twin) : NULL;
    if (twin)
        *twin = (struct twin){request->function, NULL, request->kind == TWIN_FOOTPRINT, false,
                              request->kind == TWIN_CENSUS};
    twin_count += is_possible;
    return twin;
}

bool twin_load(struct twin *twin, struct why *why)
{
    twin->function = sim.load(twin->original, twin->with_footprint ? 1.5 : 1.1);
    return twin->function || REFUSE(why, UNLOADED);
}

void twin_free(struct twin *twin)
{
    twin_count--;
    free(twin);
}

struct twin_run *twin_begin(struct twin *twin, const struct twin_launch *launch,
                            CUfunction *instead, struct why *why)
{
    if (twin->is_kept ||
        (twin->with_footprint && board && sim.is_running(board) && stream != launch->stream)) {
        (void)REFUSE(why, IN_USE);
        return NULL;
    }
    struct twin_run *run = allocate(sizeof *run);
    run->with_footprint = twin->with_footprint;
    run->is_census = twin->is_census;
    if (!sim.begin(twin->function, &run->result)) {
        free(run);
        (void)REFUSE(why, UNLOADED);
        return NULL;
    }
    board = twin->with_footprint ? &run->result : board;
    stream = twin->with_footprint ? launch->stream : stream;
    run->twin = twin;
    twin->is_kept = true;
    *instead = twin->function;
    return run;
}

void twin_end(struct twin_run *run)
{
    run->twin->is_kept = false;
}

bool twin_poll(struct twin_run *run, struct twin_counts *counts)
{
    if (sim.is_running(&run->result))
        return false;
    const double *of = run->result.work.of;
    bool has_footprint = run->with_footprint && of[AMOUNT_ns] && !run->result.has_textures;
    *counts = (struct twin_counts){
        .flops = {[ROOF_FP64] = of[AMOUNT_dadd] + of[AMOUNT_dmul] + 2 * of[AMOUNT_dfma],
                  [ROOF_FP32] = of[AMOUNT_fadd] + of[AMOUNT_fmul] + 2 * of[AMOUNT_ffma],
                  [ROOF_TENSOR_BF16] = of[AMOUNT_bf16]},
        .read_bytes = has_footprint ? of[AMOUNT_read] : NAN,
        .written_bytes = has_footprint ? of[AMOUNT_write] : NAN,
        .why_no_flops = !of[AMOUNT_ns]            ? "its twin did not run"
                        : run->result.has_printed ? "it called printf or malloc"
                                                  : NULL,
        .why_no_footprint = has_footprint ? NULL : "it used textures",
    };
    if (run->is_census) {
        counts->flops[CENSUS_THREAD_INSTRUCTIONS] = of[AMOUNT_lanes];
        counts->flops[CENSUS_INSTRUCTIONS] = of[AMOUNT_instructions];
        counts->flops[CENSUS_LOCAL_ACCESSES] = 0;
    }
    board = board == &run->result ? NULL : board;
    free(run);
    return true;
}
