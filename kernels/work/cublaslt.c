#include "kernels/work/cublaslt.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

struct roof_cublaslt lt;

const char *roof_cublaslt_load(void)
{
    if (lt.handle)
        return NULL;
    char name[32];
    snprintf(name, sizeof name, "libcublasLt.so.%d", CUBLAS_VER_MAJOR);
    void *library = dlopen(name, RTLD_NOW);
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
