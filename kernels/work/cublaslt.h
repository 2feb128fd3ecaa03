/* cuBLASLt is loaded when it is first needed, so that the programs also run where it is missing. */
#ifndef ROOF_KERNELS_WORK_CUBLASLT_H
#define ROOF_KERNELS_WORK_CUBLASLT_H

#include <cublasLt.h>

#define ROOF_CUBLASLT_FUNCTIONS(X)                                                                 \
    X(Create)                                                                                      \
    X(GetStatusString)                                                                             \
    X(Matmul)                                                                                      \
    X(MatmulAlgoGetHeuristic)                                                                      \
    X(MatmulDescCreate)                                                                            \
    X(MatmulDescDestroy)                                                                           \
    X(MatmulDescSetAttribute)                                                                      \
    X(MatmulPreferenceCreate)                                                                      \
    X(MatmulPreferenceDestroy)                                                                     \
    X(MatmulPreferenceSetAttribute)                                                                \
    X(MatrixLayoutCreate)                                                                          \
    X(MatrixLayoutDestroy)

#define ROOF_CUBLASLT_FIELD(name) __typeof__(cublasLt##name) *(name);

extern struct roof_cublaslt {
    cublasLtHandle_t handle;
    ROOF_CUBLASLT_FUNCTIONS(ROOF_CUBLASLT_FIELD)
} lt;

/* Fills in `lt`, once. Returns NULL, or why the library can't be used. */
const char *roof_cublaslt_load(void);

#endif
