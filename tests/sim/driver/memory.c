/* Memory of every kind is the host's own; only a list tells the kinds apart. */
#include <string.h>
#include <sys/mman.h>

#include "tests/sim/driver/driver.h"
#include "tests/sim/model/costs.h"

#define COPY_NS 3000
#define DEVICE_BYTES ((size_t)(1e9 * knob_number("SIM_MEMORY_GB", 80)))

/* Kernels write only near the start of their memory. */
#define MAPPED_BYTES (1 << 20)
#define SAVED_BYTES 65536

static struct allocation {
    struct allocation *older;
    CUdeviceptr start;
    size_t size;
    CUmemorytype type;
    bool managed;
    int ordinal;
    void *saved;
} * allocations;

static CUdeviceptr add(size_t size, CUmemorytype type, bool managed)
{
    LOCKED;
    void *start = mmap(NULL, size < MAPPED_BYTES ? size : MAPPED_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    struct allocation *allocation = allocate(sizeof *allocation);
    *allocation = (struct allocation){allocations, (uintptr_t)start,           size, type,
                                      managed,     current_context()->ordinal, NULL};
    allocations = allocation;
    return allocation->start;
}

static struct allocation find(CUdeviceptr address)
{
    for (const struct allocation *at = allocations; at; at = at->older) {
        if (address - at->start < at->size && address - at->start < MAPPED_BYTES)
            return *at;
    }
    return (struct allocation){0};
}

bool memory_is_restored(CUdeviceptr address, CUcontext context)
{
    struct allocation allocation = find(address);
    return allocation.type == CU_MEMORYTYPE_DEVICE && allocation.ordinal == context->ordinal;
}

static size_t used_bytes(CUcontext context, bool with_managed)
{
    size_t used = 0;
    for (const struct allocation *at = allocations; at; at = at->older)
        used +=
            memory_is_restored(at->start, context) && (with_managed || !at->managed) ? at->size : 0;
    return used;
}

size_t sim_copy_memory(CUcontext context, unsigned times)
{
    size_t bytes = used_bytes(context, true);
    bool fits = used_bytes(context, false) + bytes <= DEVICE_BYTES;
    if (!fits)
        log_event("copied", "to the host");
    sim_spend_seconds((double)bytes * times *
                      (fits ? COPY_SECONDS_PER_BYTE : HOST_COPY_SECONDS_PER_BYTE));
    return fits ? bytes : 0;
}

void sim_save_memory(CUcontext context)
{
    for (struct allocation *at = allocations; at; at = at->older) {
        at->saved = at->saved ? at->saved : allocate(SAVED_BYTES);
        if (memory_is_restored(at->start, context) && at->size >= SAVED_BYTES)
            memcpy(at->saved, (void *)(uintptr_t)at->start, SAVED_BYTES);
    }
}

void sim_restore_memory(CUcontext context)
{
    for (const struct allocation *at = allocations; at; at = at->older) {
        if (at->saved && memory_is_restored(at->start, context) && at->size >= SAVED_BYTES)
            memcpy((void *)(uintptr_t)at->start, at->saved, SAVED_BYTES);
    }
}

CUresult cuMemGetInfo_v2(size_t *free, size_t *total)
{
    LOCKED;
    *total = DEVICE_BYTES;
    *free = DEVICE_BYTES - used_bytes(current_context(), false) - current_context()->replay_bytes -
            current_context()->checkpoint_bytes;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *dptr, size_t bytesize)
{
    size_t free_bytes, total;
    cuMemGetInfo(&free_bytes, &total);
    if (bytesize > free_bytes)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *dptr = add(bytesize, CU_MEMORYTYPE_DEVICE, false);
    return CUDA_SUCCESS;
}

CUresult cuMemAllocManaged(CUdeviceptr *dptr, size_t bytesize, unsigned flags)
{
    ENTER(cuMemAllocManaged, dptr, bytesize, flags);
    *dptr = add(bytesize, CU_MEMORYTYPE_DEVICE, true);
    return LEAVE(CUDA_SUCCESS);
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags)
{
    ENTER(cuMemHostAlloc, pp, bytesize, Flags);
    *pp = (void *)(uintptr_t)add(bytesize, CU_MEMORYTYPE_HOST, false);
    return LEAVE(CUDA_SUCCESS);
}

CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute *attributes,
                                void **data, CUdeviceptr ptr)
{
    LOCKED;
    struct allocation allocation = find(ptr);
    for (unsigned i = 0; i < numAttributes; i++) {
        if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(unsigned *)data[i] = allocation.type;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
            *(unsigned *)data[i] = allocation.managed;
        else if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
            *(int *)data[i] = allocation.ordinal;
        else
            return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

static CUresult copy(void *to, const void *from, size_t size, uint32_t correlation)
{
    LOCKED;
    CUstream stream = stream_resolve(NULL, CU_STREAM_LEGACY);
    if (!queue_is_idle(stream))
        hang("a copy is behind work that waits");
    if ((uintptr_t)from < MAPPED_BYTES)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(to, from, size);
    void *record = tool()->submitted(&(struct activity){
        .ordinal = current_context()->ordinal, .stream = stream->id, .correlation = correlation});
    uint64_t start = queue_book(stream, COPY_NS);
    if (record)
        tool()->ended(record, start, start + COPY_NS);
    return current_context()->fault;
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
    ENTER(cuMemcpyHtoD_v2, dstDevice, srcHost, ByteCount);
    return LEAVE(copy((void *)(uintptr_t)dstDevice, srcHost, ByteCount, call.data.correlationId));
}

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *pCopy, CUstream hStream)
{
    ENTER(cuMemcpy3DAsync_v2, pCopy, hStream);
    return LEAVE(copy((void *)(uintptr_t)pCopy->dstDevice, (void *)(uintptr_t)pCopy->srcDevice,
                      pCopy->WidthInBytes, call.data.correlationId));
}

void memory_fill(const CUDA_MEMSET_NODE_PARAMS *fill)
{
    for (size_t i = 0; i < fill->width; i++)
        memcpy((char *)(uintptr_t)fill->dst + i * fill->elementSize, &fill->value,
               fill->elementSize);
}

#define DEFINE_MEMSET(bits, type, name)                                                            \
    CUresult cuMemsetD##bits##Async(CUdeviceptr dstDevice, type name, size_t N, CUstream hStream)  \
    {                                                                                              \
        ENTER(cuMemsetD##bits##Async, dstDevice, name, N, hStream);                                \
        memory_fill(&(CUDA_MEMSET_NODE_PARAMS){dstDevice, 0, name, sizeof(name), N, 1});           \
        return LEAVE(CUDA_SUCCESS);                                                                \
    }

DEFINE_MEMSET(8, unsigned char, uc)
DEFINE_MEMSET(16, unsigned short, us)
DEFINE_MEMSET(32, unsigned int, ui)
