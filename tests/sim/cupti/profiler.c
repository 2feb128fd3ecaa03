/* Each GPU's counters: who holds them, how launches run under them, and the ranges they make. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cupti_target.h>

#include "tests/sim/cupti/parts.h"

#define WRITES_AFTER_BEGIN_PASS 1.2

static struct profiler profilers[MAX_GPUS];
static bool initialized;

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *pParams)
{
    MAY_FAIL();
    LOCKED;
    initialized = true;
    return pParams->structSize ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiProfilerDeviceSupported(CUpti_Profiler_DeviceSupported_Params *pParams)
{
    MAY_FAIL_ON(pParams->cuDevice);
    pParams->architecture = pParams->sli = pParams->confidentialCompute = pParams->cmp =
        CUPTI_PROFILER_CONFIGURATION_SUPPORTED;
    pParams->isSupported = pParams->vGpu = (int)knob_number("SIM_VGPU", -1) == pParams->cuDevice
                                               ? CUPTI_PROFILER_CONFIGURATION_DISABLED
                                               : CUPTI_PROFILER_CONFIGURATION_SUPPORTED;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *pParams)
{
    MAY_FAIL_ON((int)pParams->deviceIndex);
    pParams->pChipName = gpu_chip((int)pParams->deviceIndex)->name;
    return CUPTI_SUCCESS;
}

/* One process at a time has a GPU's counters: the one with a lock on its byte of SIM_COUNTERS. */
static bool lock_hardware(int file, int ordinal)
{
    struct flock byte = {.l_type = F_WRLCK, .l_start = gpu_slot(ordinal), .l_len = 1};
    return file < 0 || fcntl(file, F_SETLK, &byte) == 0;
}

/* The counters of a destroyed context are gone with it. */
static struct profiler *held_for(CUcontext context)
{
    struct profiler *profiler = &profilers[context->ordinal];
    if (profiler->context && profiler->generation != context->generation)
        profiler_release(profiler);
    return profiler->context ? profiler : NULL;
}

CUptiResult profiler_acquire(CUcontext context, struct profiler **acquired)
{
    sim_disturb_captures();
    if (!initialized)
        return CUPTI_ERROR_NOT_INITIALIZED;
    if (context->fault || held_for(context))
        return CUPTI_ERROR_UNKNOWN;
    sim_wait_for_device("the profiler starts behind work that waits for later work");
    const char *path = getenv("SIM_COUNTERS");
    int file = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (!lock_hardware(file, context->ordinal)) {
        close(file);
        return CUPTI_ERROR_HARDWARE_BUSY;
    }
    *acquired = &profilers[context->ordinal];
    **acquired =
        (struct profiler){.context = context, .generation = context->generation, .lock_file = file};
    return CUPTI_SUCCESS;
}

void profiler_release(struct profiler *profiler)
{
    if (profiler->lock_file >= 0)
        close(profiler->lock_file);
    free(profiler->staged);
    profiler->context->replay_bytes = 0;
    *profiler = (struct profiler){0};
}

CUptiResult profiler_use(CUcontext context, struct profiler **used)
{
    sim_disturb_captures();
    *used = held_for(context);
    if (!context->alive)
        crash("the profiler was called for a destroyed context");
    if (!*used)
        return CUPTI_ERROR_INVALID_OPERATION;
    return context->fault ? CUPTI_ERROR_UNKNOWN : CUPTI_SUCCESS;
}

void profiler_set_image(struct profiler *profiler, void *image, size_t most_ranges)
{
    free(profiler->staged);
    profiler->staged = allocate(most_ranges * sizeof *profiler->staged);
    profiler->most_ranges = most_ranges;
    profiler->image = image;
    profiler->staged_count = profiler->next_range = 0;
}

CUptiResult profiler_configure(struct profiler *profiler, const uint8_t *config, size_t size)
{
    if (size != sizeof profiler->set)
        return CUPTI_ERROR_INVALID_PARAMETER;
    profiler->set = profiler->readable = *(const metric_bits *)config;
    bool patches = metrics_patch_code(profiler->set);
    profiler->reads_zero =
        knob_is("SIM_SILENT", "zero") ||
        (patches && (profiler->replay == CUPTI_UserReplay || knob_is("SIM_SILENT", "patched")));
    profiler->makes_no_ranges = knob_is("SIM_SILENT", "no-ranges");
    if (knob_is("SIM_SILENT", "nan"))
        profiler->readable = 0;
    return CUPTI_SUCCESS;
}

/* The nth range of each pass is the same range. */
void profiler_begin_range(struct profiler *profiler)
{
    size_t index = profiler->next_range++;
    if (index >= profiler->staged_count && index < profiler->most_ranges)
        profiler->staged[profiler->staged_count++] =
            (struct counted_range){.metrics = profiler->readable};
}

void profiler_end_pass(struct profiler *profiler)
{
    sim_wait_for_device("a pass ends behind work that waits for later work");
    if (profiler->replay == CUPTI_UserReplay)
        profiler->pass = (profiler->pass + 1) % metrics_passes(profiler->set);
    profiler->in_pass = false;
    profiler->next_range = 0;
}

void profiler_publish(struct profiler *profiler)
{
    struct image *image = profiler->image;
    if (profiler->pass)
        return;
    for (size_t i = 0; i < profiler->staged_count && !profiler->makes_no_ranges; i++) {
        if (image->count < image->capacity)
            image->ranges[image->count++] = profiler->staged[i];
    }
    profiler->staged_count = profiler->next_range = 0;
}

bool profiler_is_replaying(void)
{
    for (int i = 0; i < MAX_GPUS; i++) {
        if (profilers[i].enabled && profilers[i].replay == CUPTI_KernelReplay &&
            !profilers[i].context->fault)
            return true;
    }
    return false;
}

struct treatment profiler_treatment(CUcontext context)
{
    const struct profiler *profiler = held_for(context);
    if (!profiler || !profiler->enabled)
        return (struct treatment){.timed_alone = activity_is_serial(),
                                  .in_pass = profiler && profiler->in_pass};
    bool replays = profiler->replay == CUPTI_KernelReplay;
    if (replays)
        activity_note_replay();
    return (struct treatment){
        .counted = true,
        .patched = metrics_patch_code(profiler->set),
        .uses_hardware = metrics_use_hardware(profiler->set),
        .kernel_replay = replays,
        .runs = replays ? metrics_passes(profiler->set) : 1,
    };
}

void profiler_counted(CUcontext context, const struct work *work)
{
    struct profiler *profiler = held_for(context);
    if (profiler->replay == CUPTI_KernelReplay && metrics_passes(profiler->set) > 1 &&
        !call_began_with_records)
        return;
    if (profiler->ranges == CUPTI_AutoRange)
        profiler_begin_range(profiler);
    size_t index = profiler->next_range - 1;
    struct work seen = *work;
    if (index == 0 && profiler->ranges == CUPTI_AutoRange && profiler->replay == CUPTI_UserReplay)
        seen.of[AMOUNT_write] *= WRITES_AFTER_BEGIN_PASS;
    bool replays = profiler->replay == CUPTI_KernelReplay;
    for (unsigned pass = 0; pass < metrics_passes(profiler->set); pass++) {
        if ((replays || pass == profiler->pass) && index < profiler->staged_count &&
            !profiler->reads_zero)
            range_add(&profiler->staged[index], profiler->set, pass, &seen);
    }
    if (replays)
        profiler_publish(profiler);
}
