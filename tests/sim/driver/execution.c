/* Runs a kernel, freely or as the profiler has it run. */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/sim/driver/driver.h"
#include "tests/sim/model/costs.h"

#define REPLAYED_WRITES 1.12
#define WAIT_KERNEL_NS 20000

static _Thread_local uint64_t dictated_elements, dictated_ns;

void sim_dictate_work(uint64_t elements, uint64_t nanoseconds)
{
    dictated_elements = elements;
    dictated_ns = nanoseconds;
}

static uint64_t *words_of(const struct launch *launch)
{
    uint64_t *words = (uint64_t *)(uintptr_t)launch->arguments.data;
    return launch->kernel->behaviour & INDIRECT ? (uint64_t *)(uintptr_t)words[WORD_POINTER]
                                                : words;
}

static struct work work_of(const struct launch *launch)
{
    const struct kernel *kernel = launch->kernel;
    uint64_t elements =
        kernel->behaviour & VARIES ? words_of(launch)[WORD_ELEMENTS] : launch->arguments.elements;
    elements = dictated_ns ? dictated_elements
                           : elements * (launch->geometry.cluster ? launch->geometry.cluster : 1);
    struct work work;
    double *of = work.of;
    for (int amount = 0; amount < AMOUNTS; amount++)
        of[amount] = round(kernel->each.of[amount] * (double)elements);
    /* A slower launch of the same work has found less of its data in the caches. */
    if (dictated_ns) {
        of[AMOUNT_read] = kernel->each.of[AMOUNT_read] * (double)dictated_ns;
        of[AMOUNT_ns] = (double)dictated_ns;
    }
    /* Each thread loads a constant with HFMA2, which the tensor pipe counts as well. */
    of[AMOUNT_hfma] += kernel->each.of[AMOUNT_hfma] > 0 ? 0 : (double)elements;
    of[AMOUNT_tensor_pipe] = of[AMOUNT_hfma];
    for (int amount = AMOUNT_fp64; amount <= AMOUNT_int8; amount++)
        of[AMOUNT_tensor_pipe] += ceil(of[amount] / 4096);
    of[AMOUNT_ns] *= launch->result ? launch->function->slowdown : 1;
    const struct geometry *shape = &launch->geometry;
    double threads = (double)shape->grid[0] * shape->grid[1] * shape->grid[2] * shape->block[0];
    double own_bytes = launch->result ? threads / 32 * SIM_TWIN_BYTES : 0;
    of[AMOUNT_l1] += own_bytes;
    of[AMOUNT_l2] += own_bytes;
    of[AMOUNT_stores] = of[AMOUNT_write] + own_bytes;
    of[AMOUNT_cycles] = of[AMOUNT_ns] * SM_CLOCK_MHZ / 1000;
    of[AMOUNT_instructions] = 3 * (double)elements;
    for (int figure = AMOUNT_occupancy; figure <= AMOUNT_sectors; figure++)
        of[figure] = kernel->each.of[figure];
    of[AMOUNT_occupancy] = of[AMOUNT_occupancy] ? of[AMOUNT_occupancy] : 90;
    of[AMOUNT_lanes] = (32 - of[AMOUNT_masked]) * of[AMOUNT_instructions];
    of[AMOUNT_store_sectors] = fmax(of[AMOUNT_sectors], 4) * of[AMOUNT_instructions];
    return work;
}

static void take_effect(const struct launch *launch, CUcontext context)
{
    uint64_t *words = words_of(launch);
    unsigned behaviour = launch->kernel->behaviour;
    if (launch->result) {
        *launch->result = (struct sim_twin_result){work_of(launch), false, behaviour & PRINTS,
                                                   behaviour & TEXTURES};
        log_event("twin", launch->kernel->symbol);
    }
    words[WORD_RUNS]++;
    if (behaviour & SIGNALS)
        words[WORD_FLAG] = 1;
    if (behaviour & PRINTS)
        dprintf(STDOUT_FILENO, "%s\n", launch->kernel->symbol);
    if (behaviour & FAULTS)
        context->fault = CUDA_ERROR_ILLEGAL_ADDRESS;
}

static void book(void *record, CUstream stream, double nanoseconds)
{
    uint64_t start = queue_book(stream, (uint64_t)nanoseconds);
    if (record)
        tool()->ended(record, start, start + (uint64_t)nanoseconds);
}

void kernel_run(const struct operation *operation)
{
    double nanoseconds = work_of(&operation->launch).of[AMOUNT_ns];
    book(operation->record, operation->stream, nanoseconds);
    if (operation->launch.kernel->behaviour & SPAWNS)
        book(NULL, operation->stream, 3 * nanoseconds);
    take_effect(&operation->launch, operation->context);
}

static void run_each_pass(const struct launch *launch, CUcontext context, unsigned runs)
{
    uint64_t *words = words_of(launch), saved = words[WORD_RUNS];
    for (unsigned run = 0; run < runs; run++) {
        if (memory_is_restored((uintptr_t)words, context))
            words[WORD_RUNS] = saved;
        take_effect(launch, context);
    }
    log_event(runs > 1 ? "replayed" : "counted", launch->kernel->symbol);
    if (runs > 1 && knob_number("SIM_REPLAY_SLEEP", 0) > 0)
        usleep((useconds_t)(1e6 * knob_number("SIM_REPLAY_SLEEP", 0)));
    sim_skip_seconds(knob_number(runs > 1 ? "SIM_REPLAY_SECONDS" : "SIM_COUNT_SECONDS", 0));
}

static void run_alone(const struct operation *operation)
{
    sim_wait_for_device("a kernel that must run alone is behind work that waits");
    if (operation->awaited && !*operation->awaited)
        hang("a kernel that must run alone waits for later work");
}

static struct work run_counted(const struct operation *operation, struct activity activity,
                               struct treatment treatment)
{
    run_alone(operation);
    struct work work = work_of(&operation->launch);
    if (treatment.uses_hardware) {
        struct activity wait = activity;
        wait.symbol = "WaitNs";
        wait.geometry = (struct geometry){{1, 1, 1}, {1, 1, 1}, 0, 0};
        wait.node = 0;
        book(tool()->submitted(&wait), NULL, WAIT_KERNEL_NS);
    }
    double duration = work.of[AMOUNT_ns] * (treatment.patched ? PATCHED_SLOWDOWN : 1);
    book(tool()->submitted(&activity), NULL, treatment.kernel_replay ? 0 : duration);
    if (treatment.kernel_replay)
        book(NULL, NULL, duration + (treatment.runs - 1) * work.of[AMOUNT_ns]);
    run_each_pass(&operation->launch, operation->context, treatment.runs);
    sim_wait_for_device("a counted kernel never ends");
    sim_spend_seconds(treatment.runs > 1 ? REPLAY_SECONDS : COUNTED_LAUNCH_SECONDS);
    if (treatment.runs > 1) {
        operation->context->replay_bytes = sim_copy_memory(operation->context, treatment.runs + 1);
        work.of[AMOUNT_write] *= REPLAYED_WRITES;
    }
    return work;
}

void kernel_submit(const struct launch *launch, CUstream stream, uint32_t correlation)
{
    CUcontext context = current_context();
    struct activity activity = {launch->kernel->symbol,
                                launch->geometry,
                                context->ordinal,
                                stream->id,
                                correlation,
                                launch->node};
    struct operation operation = {.context = context, .stream = stream, .launch = *launch};
    if (launch->result)
        launch->result->is_running = true;
    if (launch->kernel->behaviour & WAITS)
        operation.awaited = words_of(launch) + WORD_FLAG;
    struct treatment treatment = tool()->treatment(context);
    if (treatment.timed_alone) {
        run_alone(&operation);
        log_event("serialised", launch->kernel->symbol);
    }
    if (!treatment.counted) {
        operation.record = correlation == NO_RECORD ? NULL : tool()->submitted(&activity);
        queue_add(operation);
        return;
    }
    struct work work = run_counted(&operation, activity, treatment);
    if (!(launch->kernel->behaviour & UNCOUNTED))
        tool()->counted(context, &work);
}
