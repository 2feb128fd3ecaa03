/* The interface around cuptiProfilerBeginSession. */
#include "tests/sim/cupti/parts.h"

CUptiResult cuptiProfilerCounterDataImageCalculateSize(
    CUpti_Profiler_CounterDataImage_CalculateSize_Params *pParams)
{
    MAY_FAIL();
    pParams->counterDataImageSize = image_size(pParams->pOptions->maxNumRanges);
    return pParams->pOptions->pCounterDataPrefix ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult
cuptiProfilerCounterDataImageInitialize(CUpti_Profiler_CounterDataImage_Initialize_Params *pParams)
{
    MAY_FAIL();
    image_initialize(pParams->pCounterDataImage, pParams->counterDataImageSize);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerCounterDataImageCalculateScratchBufferSize(
    CUpti_Profiler_CounterDataImage_CalculateScratchBufferSize_Params *pParams)
{
    MAY_FAIL();
    pParams->counterDataScratchBufferSize = 1;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerCounterDataImageInitializeScratchBuffer(
    CUpti_Profiler_CounterDataImage_InitializeScratchBuffer_Params *pParams)
{
    MAY_FAIL();
    *pParams->pCounterDataScratchBuffer = 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerBeginSession(CUpti_Profiler_BeginSession_Params *pParams)
{
    LOCKED;
    MAY_FAIL_ON(pParams->ctx->ordinal);
    struct profiler *profiler;
    CUptiResult result = profiler_acquire(pParams->ctx, &profiler);
    if (result == CUPTI_SUCCESS) {
        size_t prepared = pParams->replayMode == CUPTI_UserReplay ? pParams->maxRangesPerPass : 0;
        sim_spend_seconds(SESSION_SECONDS + SESSION_SECONDS_PER_LAUNCH * (double)prepared);
        profiler->ranges = pParams->range;
        profiler->replay = pParams->replayMode;
        profiler_set_image(profiler, pParams->pCounterDataImage, pParams->maxRangesPerPass);
    }
    return result;
}

CUptiResult cuptiProfilerEndSession(CUpti_Profiler_EndSession_Params *pParams)
{
    USE_PROFILER(pParams->ctx);
    if (profiler->is_corrupt)
        crash("a hardware pass followed a patched one in the same session");
    sim_wait_for_device("a session ends behind work that waits for later work");
    sim_spend_seconds(SESSION_END_SECONDS);
    profiler_release(profiler);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerSetConfig(CUpti_Profiler_SetConfig_Params *pParams)
{
    USE_PROFILER(pParams->ctx);
    if (profiler->in_pass || profiler->enabled)
        return CUPTI_ERROR_INVALID_OPERATION;
    return profiler_configure(profiler, pParams->pConfig, pParams->configSize);
}

CUptiResult cuptiProfilerUnsetConfig(CUpti_Profiler_UnsetConfig_Params *pParams)
{
    USE_PROFILER(pParams->ctx);
    profiler->set = 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerBeginPass(CUpti_Profiler_BeginPass_Params *pParams)
{
    USE_PROFILER(pParams->ctx);
    if (!profiler->set || profiler->in_pass || profiler->replay != CUPTI_UserReplay)
        return CUPTI_ERROR_INVALID_OPERATION;
    profiler->is_corrupt |= profiler->has_patched && metrics_use_hardware(profiler->set);
    profiler->has_patched |= metrics_patch_code(profiler->set);
    profiler->in_pass = true;
    sim_spend_seconds(PASS_SECONDS);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerEndPass(CUpti_Profiler_EndPass_Params *pParams)
{
    USE_PROFILER(pParams->ctx);
    if (!profiler->in_pass)
        return CUPTI_ERROR_INVALID_OPERATION;
    profiler_end_pass(profiler);
    sim_spend_seconds(PASS_END_SECONDS);
    pParams->allPassesSubmitted = profiler->pass == 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerEnableProfiling(CUpti_Profiler_EnableProfiling_Params *pParams)
{
    USE_PROFILER(pParams->ctx);
    if (!profiler->set || (profiler->replay == CUPTI_UserReplay && !profiler->in_pass))
        return CUPTI_ERROR_INVALID_OPERATION;
    profiler->enabled = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerDisableProfiling(CUpti_Profiler_DisableProfiling_Params *pParams)
{
    USE_PROFILER(pParams->ctx);
    profiler->enabled = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerFlushCounterData(CUpti_Profiler_FlushCounterData_Params *pParams)
{
    USE_PROFILER(pParams->ctx);
    profiler_publish(profiler);
    return CUPTI_SUCCESS;
}
