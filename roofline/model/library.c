#include "roofline/model/library.h"

#include <stdlib.h>
#include <string.h>

/* Only the start counts, since anyone's kernel may take a library's types as arguments. */
static bool is_a_librarys(const char *kernel)
{
    static const char *const starts[] = {
        /* cuBLAS, cuDNN and CUTLASS */
        "cutlass", "nvjet_", "cublas", "cudnn", "xmma_", "sm70_xmma", "sm75_xmma", "sm80_xmma",
        "sm86_xmma", "sm89_xmma", "sm90_xmma", "sm100_xmma", "sm120_xmma", "volta_", "turing_",
        "ampere_", "gemv2", "gemmk1_", "gemmSN_", "internal::gemvx", "splitKreduce_",
        /* The toolkit's others */
        "cub::", "thrust::", "cusparse", "regular_fft", "vector_fft", "nccl",
        /* Frameworks, and what their compilers write */
        "at::", "at_cuda_detail::", "pytorch_flash::", "fmha_cutlass", "flash::", "triton_poi_",
        "triton_red_", "triton_per_", "triton_tem_", "cupy_", "magma_", "vllm::", NULL};
    kernel += strncmp(kernel, "void ", 5) == 0 ? 5 : 0;
    for (const char *const *start = starts; *start; start++) {
        if (**start == *kernel && strncmp(kernel, *start, strlen(*start)) == 0)
            return true;
    }
    return false;
}

enum roof_library_job roof_library_job_of(const char *kernel)
{
    if (!is_a_librarys(kernel))
        return ROOF_OWN_KERNEL;
    if (strcasestr(kernel, "gemm"))
        return ROOF_LIBRARY_PRODUCT;
    if (strstr(kernel, "copy_kernel") || strstr(kernel, "BatchedCopy"))
        return ROOF_LIBRARY_COPY;
    return strstr(kernel, "elementwise_kernel") ? ROOF_LIBRARY_ELEMENTWISE : ROOF_LIBRARY_OTHER;
}

/* Kernels for fp64, or without tensor cores, are named align1 whatever their operands are. */
static long full_alignment(const struct roof_row *row)
{
    if (!strstr(row->kernel, "tensorop"))
        return 0;
    if (row->work[ROOF_TENSOR_INT8] > 0 || row->work[ROOF_TENSOR_FP8] > 0)
        return 16;
    /* A kernel may also take fp32 operands and round them itself, as s1688bf16gemm does. */
    if (row->work[ROOF_TENSOR_TF32] > 0 || strstr(row->kernel, "f16gemm"))
        return 4;
    return row->work[ROOF_TENSOR_FP16] > 0 || strstr(row->kernel, "f16_") ? 8 : 0;
}

struct roof_alignment roof_library_alignment(const struct roof_row *row)
{
    const char *word = strstr(row->kernel, "_align");
    if (!word || !strstr(row->kernel, "cutlass"))
        return (struct roof_alignment){0, 0};
    return (struct roof_alignment){strtol(word + strlen("_align"), NULL, 10), full_alignment(row)};
}
