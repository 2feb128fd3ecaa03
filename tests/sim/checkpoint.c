/* libcheckpoint.so. Its header is C++. */
#include "tests/sim/driver/tool.h"
#include "tests/sim/model/costs.h"
#include "tests/sim/model/knobs.h"

struct checkpoint {
    size_t size;
    CUcontext context;
    size_t device_reserve, host_reserve;
    uint8_t overwrite, optimizations;
    void *saved;
};

CUptiResult cuptiCheckpointSave(struct checkpoint *checkpoint);
CUptiResult cuptiCheckpointRestore(struct checkpoint *checkpoint);
CUptiResult cuptiCheckpointFree(struct checkpoint *checkpoint);

CUptiResult cuptiCheckpointSave(struct checkpoint *checkpoint)
{
    MAY_FAIL();
    LOCKED;
    if (checkpoint->size != sizeof *checkpoint || checkpoint->host_reserve || checkpoint->saved)
        return CUPTI_ERROR_INVALID_PARAMETER;
    sim_disturb_captures();
    sim_wait_for_device("a checkpoint is behind work that waits");
    sim_spend_seconds(CHECKPOINT_SECONDS);
    checkpoint->context->checkpoint_bytes = sim_copy_memory(checkpoint->context, 1);
    sim_save_memory(checkpoint->context);
    checkpoint->saved = checkpoint;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiCheckpointRestore(struct checkpoint *checkpoint)
{
    MAY_FAIL();
    LOCKED;
    if (!checkpoint->saved)
        return CUPTI_ERROR_NOT_INITIALIZED;
    sim_wait_for_device("a checkpoint is restored behind work that waits");
    sim_restore_memory(checkpoint->context);
    return checkpoint->context->fault ? CUPTI_ERROR_UNKNOWN : CUPTI_SUCCESS;
}

CUptiResult cuptiCheckpointFree(struct checkpoint *checkpoint)
{
    LOCKED;
    checkpoint->context->checkpoint_bytes = 0;
    checkpoint->saved = NULL;
    return CUPTI_SUCCESS;
}
