#include "collector/sources/checkpoint.h"

#include "collector/base/log.h"
#include "collector/twins/twins.h"

/* CUpti_Checkpoint, whose header is C++. A reserve of -1, for "use none", is refused. */
static struct checkpoint {
    size_t size;
    CUcontext context;
    size_t device_reserve, host_reserve;
    uint8_t overwrite, optimizations;
    void *saved;
} checkpoint;

static struct {
    CUptiResult (*save)(struct checkpoint *), (*restore)(struct checkpoint *),
        (*free)(struct checkpoint *);
} api;

static bool failed, is_needed;

static bool fail(const char *why)
{
    (is_needed ? log_message : log_detail)(
        "launches are not replayed, because CUPTI's libcheckpoint.so %s. ROOF_MODE=replay "
        "does without it.",
        why);
    failed = true;
    return false;
}

bool checkpoint_works(void)
{
    return !failed;
}

bool checkpoint_save(CUcontext context, bool needed)
{
    static const char *const names[] = {"cuptiCheckpointSave", "cuptiCheckpointRestore",
                                        "cuptiCheckpointFree", NULL};
    is_needed = needed;
    if (!api.free && (!libraries.checkpoint || library_bind(libraries.checkpoint, names, &api)))
        return fail("is missing");
    checkpoint = (struct checkpoint){.size = sizeof checkpoint, .context = context};
    if (api.save(&checkpoint) == CUPTI_SUCCESS)
        return true;
    checkpoint_free();
    return fail("could not save the GPU's memory");
}

bool checkpoint_restore(void)
{
    twins_note_restore();
    return api.restore(&checkpoint) == CUPTI_SUCCESS || fail("could not restore the GPU's memory");
}

bool checkpoint_is_held(void)
{
    return checkpoint.saved != NULL;
}

void checkpoint_free(void)
{
    if (checkpoint.saved)
        api.free(&checkpoint);
    checkpoint.saved = NULL;
}
