/* Each call that CUPTI's header names is followed, or is dismissed here with its reason. */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "collector/attach/driver_calls.h"
#include "tests/unit/unit.h"

static const char *const names[] = {
#include <driver_call_names.h>
};

static const char *const dismissed[] = {
    /* These only ask. */
    "*Get*",
    "*Query",
    "cu@(Occupancy*|DeviceCanAccessPeer|DeviceComputeCapability|DeviceTotalMem|FuncIsLoaded)",
    "cu@(StreamIsCapturing|GraphDebugDotPrint|GraphNodeFindInClone|Logs*|Coredump*)",
    /* Resource callbacks tell of modules. A graph is read when it is instantiated. */
    "cu@(Module|Library|Link|Func|Kernel|Param)*",
    "cuGraph@(Add*|Create|Clone|Destroy?(Node)|RemoveDependencies|Upload|*UserObject)",
    "cuGraph@(!(Exec*)NodeSet*|KernelNodeCopyAttributes|ConditionalHandleCreate)",
    /* An address's kind is asked where a launch has it. Sharing is followed where it begins. */
    "cuMem@(Address*|Advise|Alloc?(Async|FromPoolAsync|Pitch|Host)|Create|Free*|HostUnregister)",
    "cuMem@(Map*|Unmap|Prefetch*|Release|RetainAllocationHandle|SetAccess|SetMemPool)",
    "cuMemPool@(Create|Destroy|Set*|TrimTo)",
    "cu@(Array|MipmappedArray|Surf|Tex|TensorMap|UserObject)*",
    "cu@(CtxDisablePeerAccess|IpcCloseMemHandle|DestroyExternal*|FlushGPUDirectRDMAWrites)",
    "cu@(Multicast|LogicalEndpoint)@(AddDevice|Create|Destroy|Export|Id*|Unbind)",
    /* An event waits only for work that was submitted before. */
    "cu@(Event*|IpcOpenEventHandle|*@(Record|Wait)Event|ImportExternalSemaphore)",
    "cuSignalExternalSemaphoresAsync",
    /* Settings. */
    "cuCtx@(Attach|FromGreenCtx|P@(op|ush)Current|ResetPersistingL2Cache|Set*)",
    "cuDev@(Resource|SmResource)*",
    "cuDevice@(GraphMemTrim|*Set*|*egisterAsyncNotification)",
    "cuStream@(AttachMemAsync|CopyAttributes|Destroy|Set*|UpdateCaptureDependencies)",
    "cu@(Init|GreenCtxStreamCreate|NNSetAllocator|ProfilerInitialize)",
    "cuThreadExchangeStreamCaptureMode",
    /* Windows, graphics, checkpoints of whole processes, and ids that are no longer used. */
    "cu@(D3D|WGL|GL|EGL|VDPAU|Graphics|Checkpoint|64)*",
    "cu@(da+([0-9])|CompilePtx|BinaryFree|MemPeer*|NVN*|Semaphore*|MultiKernelCooperativeDomain*)",
    NULL,
};

static bool is_dismissed(const char *name)
{
    char stem[128];
    snprintf(stem, sizeof stem, "%.*s", (int)strcspn(name, "_"), name);
    const char *const *pattern = dismissed;
    while (*pattern && fnmatch(*pattern, stem, FNM_EXTMATCH) != 0)
        pattern++;
    return *pattern != NULL;
}

static void each_call_is_followed_or_dismissed(void **state)
{
    (void)state;
    size_t count = sizeof names / sizeof *names, unknown = 0;
    assert_true(count > 600);
    for (size_t id = 0; id < count; id++) {
        if (names[id] && !driver_call_named(names[id]) && !is_dismissed(names[id])) {
            print_error("%s is neither followed nor dismissed\n", names[id]);
            unknown++;
        }
    }
    assert_int_equal(unknown, 0);
}

static void calls_of_one_kind_share_a_handler(void **state)
{
    (void)state;
    static const char *const kinds[][8] = {
        {"cuStreamBeginCapture_v2", "cuStreamBeginCaptureToGraph_ptsz",
         "cuStreamBeginRecaptureToGraph"},
        {"cuStreamWaitValue32_v2", "cuLaunchHostFunc", "cuLaunchHostFunc_v2_ptsz"},
        {"cuMemcpyDtoD_v2", "cuMemcpyPeerAsync", "cuMemcpy2DUnaligned_v2_ptds",
         "cuMemcpy3DBatchAsync_v2", "cuMemcpyWithAttributesAsync"},
        {"cuMemsetD8_v2", "cuMemsetD16Async", "cuMemsetD2D16_v2", "cuMemsetD2D32Async_ptsz"},
        {"cuIpcGetMemHandle", "cuMemPoolExportPointer", "cuMemPoolExportToShareableHandle",
         "cuMemExportToShareableHandle", "cuMemGetHandleForAddressRange"},
        {"cuGraphInstantiate", "cuGraphInstantiate_v2", "cuGraphInstantiateWithParams_ptsz"},
    };
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
        for (const char *const *name = kinds[kind]; *name; name++) {
            const struct driver_call *call = driver_call_named(*name);
            if (!call || call->enter != driver_call_named(kinds[kind][0])->enter)
                fail_msg("%s is not followed as %s is", *name, kinds[kind][0]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_call_is_followed_or_dismissed),
        cmocka_unit_test(calls_of_one_kind_share_a_handler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
