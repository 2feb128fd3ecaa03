#include "kernels/work/gemm.h"

#include <err.h>
#include <stdint.h>
#include <stdlib.h>

#include "kernels/common/program.h"
#include "kernels/work/cublaslt.h"

#define MOST_ALGORITHMS 8
#define WORKSPACE_BYTES ((size_t)64 << 20)
#define HAVE_FP4 (CUBLAS_VER_MAJOR * 100 + CUBLAS_VER_MINOR >= 1208)

#define CHECK(call) check((call), #call)

union scalar {
    double fp64;
    float fp32;
    int32_t int32;
};

struct types {
    cudaDataType_t input, output, scale;
    cublasComputeType_t compute;
    int input_bits, output_bits; /* 0 for a type that this cuBLASLt lacks */
    union scalar one;
};

#define FP32_SUMS(input, input_bits, output, output_bits, compute)                                 \
    {                                                                                              \
        input, output, CUDA_R_32F, compute, input_bits, output_bits,                               \
        {                                                                                          \
            .fp32 = 1                                                                              \
        }                                                                                          \
    }

static const struct types types_of[ROOF_WORK_KINDS] = {
    [ROOF_FP32] = FP32_SUMS(CUDA_R_32F, 32, CUDA_R_32F, 32, CUBLAS_COMPUTE_32F),
    [ROOF_TENSOR_FP64] =
        {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F, 64, 64, {.fp64 = 1}},
    [ROOF_TENSOR_TF32] = FP32_SUMS(CUDA_R_32F, 32, CUDA_R_32F, 32, CUBLAS_COMPUTE_32F_FAST_TF32),
    [ROOF_TENSOR_FP16] = FP32_SUMS(CUDA_R_16F, 16, CUDA_R_16F, 16, CUBLAS_COMPUTE_32F),
    [ROOF_TENSOR_BF16] = FP32_SUMS(CUDA_R_16BF, 16, CUDA_R_16BF, 16, CUBLAS_COMPUTE_32F),
    [ROOF_TENSOR_FP8] = FP32_SUMS(CUDA_R_8F_E4M3, 8, CUDA_R_16BF, 16, CUBLAS_COMPUTE_32F),
#if HAVE_FP4
    [ROOF_TENSOR_FP4] = FP32_SUMS(CUDA_R_4F_E2M1, 4, CUDA_R_16BF, 16, CUBLAS_COMPUTE_32F),
#endif
    [ROOF_TENSOR_INT8] =
        {CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, CUBLAS_COMPUTE_32I, 8, 32, {.int32 = 1}},
};

struct roof_gemm {
    const struct types *types;
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t a_layout, b_layout, c_layout;
    char *a, *b, *scales, *c, *workspace; /* one allocation, in this order */
    cublasLtMatmulHeuristicResult_t algorithms[MOST_ALGORITHMS];
    int algorithm_count;
};

static void check(cublasStatus_t status, const char *call)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        errx(ROOF_EXIT_UNAVAILABLE, "%s: %s", call, lt.GetStatusString(status));
}

/* Sides that are multiples of 128 keep every part aligned. */
static bool allocate(struct roof_gemm *gemm, const struct roof_gemm_problem *problem)
{
    size_t m = problem->m, n = problem->n, k = problem->k;
    size_t a = m * k * gemm->types->input_bits / 8, b = n * k * gemm->types->input_bits / 8;
    size_t c = m * n * gemm->types->output_bits / 8;
    size_t scales = problem->kind == ROOF_TENSOR_FP4 ? (m + n) * k / 16 : 0;
    size_t total = a + b + c + scales + WORKSPACE_BYTES;
    if (total > roof_gpu_free_bytes() / 4 * 3)
        return false;
    gemm->a = roof_device_zeros(total);
    gemm->b = gemm->a + a;
    gemm->scales = gemm->b + b;
    gemm->c = gemm->scales + scales;
    gemm->workspace = gemm->c + c;
    return true;
}

#define SET(gemm, attribute, type, value)                                                          \
    CHECK(lt.MatmulDescSetAttribute((gemm)->operation, CUBLASLT_MATMUL_DESC_##attribute,           \
                                    &(type){value}, sizeof(type)))

static void describe(struct roof_gemm *gemm, const struct roof_gemm_problem *problem)
{
    const struct types *types = gemm->types;
    int m = problem->m, n = problem->n, k = problem->k;
    CHECK(lt.MatrixLayoutCreate(&gemm->a_layout, types->input, k, m, k));
    CHECK(lt.MatrixLayoutCreate(&gemm->b_layout, types->input, k, n, k));
    CHECK(lt.MatrixLayoutCreate(&gemm->c_layout, types->output, m, n, m));
    CHECK(lt.MatmulDescCreate(&gemm->operation, types->compute, types->scale));
    SET(gemm, TRANSA, int32_t, CUBLAS_OP_T);
    if (problem->kind == ROOF_TENSOR_FP8)
        SET(gemm, FAST_ACCUM, int8_t, problem->fast_accumulation);
#if HAVE_FP4
    if (problem->kind == ROOF_TENSOR_FP4) { /* It exists only with a scale for every 16 elements. */
        SET(gemm, A_SCALE_MODE, int32_t, CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3);
        SET(gemm, B_SCALE_MODE, int32_t, CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3);
        SET(gemm, A_SCALE_POINTER, void *, gemm->scales);
        SET(gemm, B_SCALE_POINTER, void *, gemm->scales + (size_t)m * k / 16);
    }
#endif
}

static bool find_algorithms(struct roof_gemm *gemm)
{
    cublasLtMatmulPreference_t preference;
    CHECK(lt.MatmulPreferenceCreate(&preference));
    CHECK(lt.MatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                          &(uint64_t){WORKSPACE_BYTES}, sizeof(uint64_t)));
    cublasStatus_t status = lt.MatmulAlgoGetHeuristic(
        lt.handle, gemm->operation, gemm->a_layout, gemm->b_layout, gemm->c_layout, gemm->c_layout,
        preference, MOST_ALGORITHMS, gemm->algorithms, &gemm->algorithm_count);
    CHECK(lt.MatmulPreferenceDestroy(preference));
    return status == CUBLAS_STATUS_SUCCESS && gemm->algorithm_count > 0;
}

struct roof_gemm *roof_gemm_create(const struct roof_gemm_problem *problem, const char **why_not)
{
    struct roof_gemm *gemm = calloc(1, sizeof *gemm);
    if (!gemm)
        err(ROOF_EXIT_UNAVAILABLE, "calloc");
    gemm->types = &types_of[problem->kind];
    const char *no_library = roof_cublaslt_load();
    if (no_library) {
        *why_not = no_library;
    } else if (gemm->types->input_bits == 0) {
        *why_not = "roof was built with a cuBLASLt that is older than this type";
    } else if (!allocate(gemm, problem)) {
        *why_not = "too little GPU memory is free";
    } else {
        describe(gemm, problem);
        if (find_algorithms(gemm))
            return gemm;
        *why_not = "cuBLASLt has no algorithm for this type on this GPU";
    }
    roof_gemm_destroy(gemm);
    return NULL;
}

struct roof_operands roof_gemm_operands(const struct roof_gemm *gemm)
{
    return (struct roof_operands){gemm->a, gemm->c, gemm->c - gemm->a, gemm->workspace - gemm->c};
}

int roof_gemm_algorithms(const struct roof_gemm *gemm)
{
    return gemm->algorithm_count;
}

bool roof_gemm_launch(const struct roof_gemm *gemm, int algorithm)
{
    static const union scalar zero;
    cublasStatus_t status =
        lt.Matmul(lt.handle, gemm->operation, &gemm->types->one, gemm->a, gemm->a_layout, gemm->b,
                  gemm->b_layout, &zero, gemm->c, gemm->c_layout, gemm->c, gemm->c_layout,
                  &gemm->algorithms[algorithm].algo, gemm->workspace, WORKSPACE_BYTES, NULL);
    /* Drop a refused launch's error. A fault on the GPU stays, and fails the next call. */
    if (status != CUBLAS_STATUS_SUCCESS)
        (void)cudaGetLastError();
    return status == CUBLAS_STATUS_SUCCESS;
}

void roof_gemm_destroy(struct roof_gemm *gemm)
{
    ROOF_CHECK(cudaFree(gemm->a));
    if (gemm->operation) {
        CHECK(lt.MatmulDescDestroy(gemm->operation));
        CHECK(lt.MatrixLayoutDestroy(gemm->a_layout));
        CHECK(lt.MatrixLayoutDestroy(gemm->b_layout));
        CHECK(lt.MatrixLayoutDestroy(gemm->c_layout));
    }
    free(gemm);
}
