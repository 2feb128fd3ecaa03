#include "kernels/work/cublaslt.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

struct roof_cublaslt lt;

static void *open_release(int major)
{
    char name[32];
    snprintf(name, sizeof name, "libcublasLt.so.%d", major);
    return dlopen(name, RTLD_NOW);
}

const char *roof_cublaslt_load(void)
{
    if (lt.handle)
        return NULL;
    void *library = open_release(CUBLAS_VER_MAJOR);
    /* The wheel is built with CUDA 12, and these functions are the same in 13. */
    if (!library && CUBLAS_VER_MAJOR == 12)
        library = open_release(13);
    if (!library)
        return dlerror();
    bool whole = true;
#define FIND(name) whole &= (*(void **)&lt.name = dlsym(library, "cublasLt" #name)) != NULL;
    ROOF_CUBLASLT_FUNCTIONS(FIND)
    cublasLtHandle_t handle;
    if (!whole || lt.Create(&handle) != CUBLAS_STATUS_SUCCESS)
        return "cuBLASLt does not start";
    lt.handle = handle;
    return NULL;
}
