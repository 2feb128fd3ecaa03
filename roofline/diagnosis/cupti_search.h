/* Finds and loads the one copy of CUPTI that suits this process. */
#ifndef ROOF_DIAGNOSIS_CUPTI_SEARCH_H
#define ROOF_DIAGNOSIS_CUPTI_SEARCH_H

#include <limits.h>
#include <stdbool.h>

/* A pattern for roof's Python package under the folder of pip's --target, or under a prefix. */
#define ROOF_PYTHON_PACKAGE "{,/lib*/python3*/*-packages}/roof"

struct roof_cupti_found {
    char path[PATH_MAX];
    /* If not, the driver is missing or does not suit it, and none of its functions may be called.
     */
    bool answers;
    int version; /* as cuptiGetVersion gives it; without an answer, the first of its major release
                  */
    char error[512];
};

/*
 * Returns dlopen's handle, or NULL with `found->error` set. `chosen` is ROOF_CUPTI: if it is set,
 * it is that library or none. Otherwise the first of these wins:
 *
 *   1. the copy that the process already holds
 *   2. the Python environment's, which a later `import torch` would ask for by its soname
 *   3. one beside the CUDA runtime or libtorch in the process
 *   4. that of the Python environment in which pip installed roof
 *   5. the loader's path
 *   6. CUDA_HOME, CUDA_PATH, CONDA_PREFIX, VIRTUAL_ENV, and the toolkit of the nvcc on PATH
 *   7. /usr/local/cuda, its versioned neighbours, /opt/cuda, and Debian's multiarch folder
 *   8. the file `built_with`, which may be NULL
 *
 * From 2 on, a copy of a newer major release than `driver_version` (as cuDriverGetVersion gives it;
 * 0 if none works) is the last resort. No second copy is ever loaded beside a first.
 */
void *roof_cupti_open(const char *chosen, const char *built_with, int driver_version,
                      struct roof_cupti_found *found);

/* The first CUDA release with this cuptiGetVersion, as cuDriverGetVersion counts: 12040 is 12.4. */
int roof_cupti_release(int cupti_version);

#endif
