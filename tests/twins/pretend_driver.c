#include "tests/twins/pretend_driver.h"

#include <stdlib.h>
#include <string.h>

#include "collector/twins/board.h"

#define FAIL_IF_ASKED                                                                              \
    if (books.failing && strcmp(books.failing, __func__ + strlen("my_")) == 0)                     \
    return CUDA_ERROR_UNKNOWN

struct books books;
static struct pretend tally;

struct pretend pretend_module(struct bytes cubin)
{
    struct pretend module = {.cubin = cubin, .blocks_per_sm = 4};
    module.attributes[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024;
    module.attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = 48 << 10;
    return module;
}

static CUresult my_cuCtxGetDevice(CUdevice *device)
{
    *device = 0;
    return CUDA_SUCCESS;
}

static CUresult my_cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    *value = PRETEND_SM_COUNT;
    return device == 0 && attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
               ? CUDA_SUCCESS
               : CUDA_ERROR_INVALID_VALUE;
}

static CUresult my_cuFuncGetAttribute(int *value, CUfunction_attribute attribute,
                                      CUfunction function)
{
    FAIL_IF_ASKED;
    *value = ((struct pretend *)function)->attributes[attribute];
    return CUDA_SUCCESS;
}

static CUresult my_cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute,
                                      int value)
{
    FAIL_IF_ASKED;
    ((struct pretend *)function)->attributes[attribute] = value;
    return CUDA_SUCCESS;
}

static CUresult my_cuFuncGetModule(CUmodule *module, CUfunction function)
{
    FAIL_IF_ASKED;
    *module = (CUmodule)function;
    return CUDA_SUCCESS;
}

static CUresult my_cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z,
                                  unsigned threads, unsigned threads_y, unsigned threads_z,
                                  unsigned shared_bytes, CUstream stream, void **parameters,
                                  void **extra)
{
    (void)function, (void)threads, (void)threads_y, (void)threads_z, (void)shared_bytes;
    (void)stream, (void)extra;
    FAIL_IF_ASKED;
    books.board = *(CUdeviceptr *)parameters[0];
    books.totals = (uint64_t *)*(CUdeviceptr *)parameters[1];
    books.total_count = x * y * z;
    return CUDA_SUCCESS;
}

static CUresult my_cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    FAIL_IF_ASKED;
    *address = books.next_address;
    books.next_address += size;
    books.device_bytes += size;
    return books.capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED ? CUDA_SUCCESS
                                                                : CUDA_ERROR_NOT_PERMITTED;
}

static CUresult my_cuMemFree_v2(CUdeviceptr address)
{
    return address ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult my_cuMemHostAlloc(void **address, size_t size, unsigned flags)
{
    static uint64_t pinned[1 << 17];
    FAIL_IF_ASKED;
    *address = pinned;
    return size <= sizeof pinned && flags ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult my_cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *host, unsigned flags)
{
    FAIL_IF_ASKED;
    *address = (CUdeviceptr)host + flags;
    return CUDA_SUCCESS;
}

static CUresult my_cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size,
                                        CUstream stream)
{
    FAIL_IF_ASKED;
    books.copy = (__typeof__(books.copy)){to, from, size, stream};
    return CUDA_SUCCESS;
}

static CUresult my_cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t size,
                                   CUstream stream)
{
    (void)address, (void)stream;
    FAIL_IF_ASKED;
    books.fills += value == 0xff && size >= SMALL_BOARD_BYTES;
    return CUDA_SUCCESS;
}

static CUresult my_cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    (void)name;
    FAIL_IF_ASKED;
    *function = (CUfunction)module;
    return CUDA_SUCCESS;
}

/* A variable's address is its module's. */
static CUresult my_cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module,
                                        const char *name)
{
    FAIL_IF_ASKED;
    struct bytes cubin = ((struct pretend *)module)->cubin;
    struct elf elf;
    elf_open(&elf, cubin.data, cubin.size);
    for (size_t i = 0; i < elf.symbol_count; i++) {
        *address = (CUdeviceptr)module;
        *size = elf_symbol(&elf, i).st_size;
        if (strcmp(elf_symbol_name(&elf, elf_symbol(&elf, i)), name) == 0)
            return CUDA_SUCCESS;
    }
    return CUDA_ERROR_NOT_FOUND;
}

/* As CUPTI does, it announces the module. */
static CUresult my_cuModuleLoadData(CUmodule *module, const void *image)
{
    FAIL_IF_ASKED;
    *module = (CUmodule)&tally;
    if (memcmp(image, ELFMAG, SELFMAG) != 0)
        return CUDA_SUCCESS;
    const Elf64_Ehdr *header = image;
    size_t size = header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr);
    struct pretend *twin = malloc(sizeof *twin + size);
    if (!twin)
        abort();
    *twin = books.next_twin;
    twin->cubin = (struct bytes){memcpy(twin + 1, image, size), size};
    twins_remember(NULL, 0, image, size);
    *module = (CUmodule)(books.last_twin = twin);
    books.modules++;
    return CUDA_SUCCESS;
}

static CUresult my_cuModuleUnload(CUmodule module)
{
    free(module);
    books.modules--;
    return CUDA_SUCCESS;
}

static CUresult my_occupancy(int *blocks, CUfunction function, int threads, size_t shared_bytes)
{
    (void)threads, (void)shared_bytes;
    *blocks = ((struct pretend *)function)->blocks_per_sm;
    return CUDA_SUCCESS;
}

static CUresult my_cuStreamGetId(CUstream stream, unsigned long long *id)
{
    FAIL_IF_ASKED;
    *id = (uintptr_t)stream;
    return CUDA_SUCCESS;
}

static CUresult my_cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    (void)stream;
    FAIL_IF_ASKED;
    *status = books.is_capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

static CUresult my_exchange_mode(CUstreamCaptureMode *mode)
{
    CUstreamCaptureMode old = books.capture_mode;
    books.capture_mode = *mode;
    *mode = old;
    return CUDA_SUCCESS;
}

/* Here a function is its name. */
static CUresult my_cuFuncGetName(const char **name, CUfunction function)
{
    *name = (const char *)function;
    return CUDA_SUCCESS;
}

static unsigned list_kernels(CUfunction *functions, CUmodule module)
{
    struct bytes cubin = ((struct pretend *)module)->cubin;
    struct elf elf;
    unsigned count = 0;
    elf_open(&elf, cubin.data, cubin.size);
    for (size_t i = 0; i < elf.symbol_count; i++) {
        if (functions && elf_is_kernel(elf_symbol(&elf, i)))
            functions[count] = (CUfunction)elf_symbol_name(&elf, elf_symbol(&elf, i));
        count += elf_is_kernel(elf_symbol(&elf, i));
    }
    return count;
}

static CUresult my_cuModuleGetFunctionCount(unsigned *count, CUmodule module)
{
    *count = list_kernels(NULL, module);
    return CUDA_SUCCESS;
}

static CUresult my_cuModuleEnumerateFunctions(CUfunction *functions, unsigned count,
                                              CUmodule module)
{
    return list_kernels(functions, module) == count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

void pretend_start(void)
{
    books = (struct books){.next_twin = pretend_module((struct bytes){0}),
                           .next_address = UINT64_C(0x7f0000200000)};
    twin_driver = (struct twin_driver){
        my_cuCtxGetDevice,
        my_cuDeviceGetAttribute,
        my_cuFuncGetAttribute,
        my_cuFuncGetModule,
        my_cuFuncSetAttribute,
        my_cuLaunchKernel,
        my_cuMemAlloc_v2,
        my_cuMemFree_v2,
        my_cuMemHostAlloc,
        my_cuMemHostGetDevicePointer_v2,
        my_cuMemcpyDtoDAsync_v2,
        my_cuMemsetD8Async,
        my_cuModuleGetFunction,
        my_cuModuleGetGlobal_v2,
        my_cuModuleLoadData,
        my_cuModuleUnload,
        my_occupancy,
        my_cuStreamGetId,
        my_cuStreamIsCapturing,
        my_exchange_mode,
        my_cuFuncGetName,
        my_cuModuleGetFunctionCount,
        my_cuModuleEnumerateFunctions,
    };
}
