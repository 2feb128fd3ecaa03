/*
 * A module holds one kernel. Its image is a description: a line of words such as "fadd=1" and
 * "prints", then the symbol. PTX is taken for a kernel of one parameter that does some arithmetic.
 */
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tests/sim/driver/driver.h"
#include "tests/sim/model/chips.h"

#define MAX_MODULES 4096
#define MOST_SHARED_BYTES (256 << 10)
#define AMOUNT_NAME(name) #name,

/* The handles of an unloaded module go to the next one, as they may on a real driver. */
static struct CUmod_st {
    struct CUfunc_st function, kernel;
} modules[MAX_MODULES];

/* Activity records point to their symbols for good. */
static struct kernel *kernels;
static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

static int find_word(const char *const *words, const char *text, size_t length)
{
    for (int i = 0; words[i]; i++) {
        if (strlen(words[i]) == length && memcmp(words[i], text, length) == 0)
            return i;
    }
    crash("a kernel's description has an unknown word");
}

static struct kernel *describe(const char *text)
{
    static const char *const amounts[] = {DESCRIBED_AMOUNTS(AMOUNT_NAME) NULL};
    static const char *const behaviours[] = {
        "waits",  "polls",     "signals", "prints",  "faults",   "varies", "indirect",
        "opaque", "uncounted", "spawns",  "strange", "textures", NULL};
    const char *symbol = text + strcspn(text, "\n") + 1;
    struct kernel *kernel = allocate(sizeof *kernel + strlen(symbol) + 1);
    memcpy(kernel->symbol, symbol, strlen(symbol) + 1);
    for (; *(text += strspn(text, " ")) != '\n'; text += strcspn(text, " \n")) {
        size_t length = strcspn(text, "= \n");
        if (text[length] == '=')
            kernel->each.of[find_word(amounts, text, length)] = strtod(text + length + 1, NULL);
        else
            kernel->behaviour |= 1U << find_word(behaviours, text, length);
    }
    return kernel;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    bool is_ptx = strncmp(image, ".version", strlen(".version")) == 0;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), before = uselocale(plain);
    struct kernel *kernel = describe(is_ptx ? "ffma=4 write=4 ns=1\nptx_kernel" : image);
    uselocale(before);
    freelocale(plain);
    kernel->parameter_count = is_ptx ? 1 : sizeof(struct arguments) / sizeof(uint64_t);
    LOCKED;
    kernel->older = kernels;
    kernels = kernel;
    for (CUmodule spare = modules; spare < modules + MAX_MODULES; spare++) {
        if (!spare->function.kernel) {
            spare->function = (struct CUfunc_st){.function = &spare->function,
                                                 .kernel = kernel,
                                                 .most_shared_bytes = MOST_SHARED_BYTES};
            spare->kernel = spare->function;
            *module = spare;
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuModuleUnload(CUmodule hmod)
{
    announce(CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING, current_context(),
             &(CUpti_ModuleResourceData){0});
    LOCKED;
    *hmod = (struct CUmod_st){0};
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    *hfunc = &hmod->function;
    return name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* A module serves as a library too. */
CUresult cuLibraryGetKernel(CUkernel *pKernel, CUlibrary library, const char *name)
{
    *pKernel = (CUkernel)(&((CUmodule)library)->kernel);
    return name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

const struct kernel *function_load(CUfunction handle)
{
    CUfunction function = handle->function;
    pthread_mutex_lock(&loading);
    if (!function->loaded && !(function->kernel->behaviour & OPAQUE)) {
        const struct chip *chip = gpu_chip(current_context()->ordinal);
        size_t size;
        char *cubin = cubin_make(function->kernel, 10 * chip->major + chip->minor, &size);
        announce(CUPTI_CBID_RESOURCE_MODULE_LOADED, current_context(),
                 &(CUpti_ModuleResourceData){.cubinSize = size, .pCubin = cubin});
        free(cubin);
    }
    function->loaded = true;
    pthread_mutex_unlock(&loading);
    return function->kernel;
}

const char *function_symbol(CUfunction handle)
{
    return handle ? handle->kernel->symbol : NULL;
}

CUresult cuKernelGetFunction(CUfunction *pFunc, CUkernel kernel)
{
    *pFunc = ((CUfunction)kernel)->function;
    return *pFunc == (CUfunction)kernel ? CUDA_ERROR_INVALID_HANDLE : CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    if (hfunc->function != hfunc)
        return CUDA_ERROR_INVALID_HANDLE;
    function_load(hfunc);
    *pi = attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ? hfunc->most_shared_bytes
          : attrib == CU_FUNC_ATTRIBUTE_NUM_REGS                    ? 32
                                                                    : 0;
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
    hfunc->most_shared_bytes = value;
    return attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ? CUDA_SUCCESS
                                                                     : CUDA_ERROR_INVALID_VALUE;
}
