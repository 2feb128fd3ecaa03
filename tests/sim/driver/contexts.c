/* Each GPU's primary context, and each thread's stack of them. */
#include "tests/sim/driver/driver.h"
#include "tests/sim/model/chips.h"

#define MAX_DEPTH 8

static struct CUctx_st primary[MAX_GPUS];
static _Thread_local CUcontext stack[MAX_DEPTH];
static _Thread_local int top;

CUcontext current_context(void)
{
    return stack[top];
}

/* Returns whether that changed anything. */
static bool set_alive(CUdevice ordinal, bool alive)
{
    LOCKED;
    CUcontext context = &primary[ordinal];
    if (context->alive == alive)
        return false;
    *context = (struct CUctx_st){ordinal, alive, context->generation + 1, CUDA_SUCCESS, 0, 0};
    return true;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    ENTER(cuDevicePrimaryCtxRetain, pctx, dev);
    if (!gpu_chip(dev))
        return LEAVE(CUDA_ERROR_INVALID_DEVICE);
    *pctx = &primary[dev];
    if (set_alive(dev, true))
        announce(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, *pctx, NULL);
    return LEAVE(CUDA_SUCCESS);
}

/* Only roof releases a context, and only one that the program holds too. */
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice dev)
{
    ENTER(cuDevicePrimaryCtxRelease_v2, dev);
    return LEAVE(CUDA_SUCCESS);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned *flags, int *active)
{
    LOCKED;
    *flags = 0;
    *active = primary[dev].alive;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    *pctx = current_context();
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice dev)
{
    ENTER(cuDevicePrimaryCtxReset_v2, dev);
    announce(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, &primary[dev], NULL);
    set_alive(dev, false);
    return LEAVE(CUDA_SUCCESS);
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    stack[top] = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext ctx)
{
    LOCKED;
    if (!ctx || !ctx->alive)
        crash("a context that does not exist was made current");
    if (top == MAX_DEPTH - 1)
        crash("contexts are pushed and never popped");
    stack[++top] = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *pctx)
{
    if (!top)
        crash("the program's own context was popped");
    *pctx = stack[top--];
    return CUDA_SUCCESS;
}

static CUresult synchronize(void)
{
    LOCKED;
    sim_disturb_captures();
    sim_wait_for_device("the program's synchronisation");
    return current_context()->fault;
}

CUresult cuCtxSynchronize(void)
{
    struct call call;
    call_enter(&call, CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, NULL, NULL);
    return LEAVE(synchronize());
}

CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned Flags)
{
    ENTER(cuCtxEnablePeerAccess, peerContext, Flags);
    return LEAVE(CUDA_SUCCESS);
}
