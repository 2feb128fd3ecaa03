include(CudaPrograms)
set(common "${PROJECT_SOURCE_DIR}/kernels/common/program.c" programs/steps.c)
roof_cuda_program(empty-launches SOURCES ${common} programs/launches.c programs/empty.cu)
roof_cuda_program(graph-steps SOURCES ${common} programs/graph_steps.c programs/scale.cu)

roof_find_cuda_library(cufft cufft)
roof_find_cuda_library(cusparse cusparse)
if(cufft AND cusparse AND EXISTS "${ROOF_CUDA_INCLUDE}/cufft.h"
   AND EXISTS "${ROOF_CUDA_INCLUDE}/cusparse.h")
    roof_cuda_program(fft-and-sparse SOURCES ${common} programs/libraries.c
                      LIBRARIES cufft cusparse)
else()
    message(STATUS "No cuFFT or cuSPARSE: the overhead benchmark will lack their workload")
endif()

add_library(heap_meter MODULE programs/heap_meter.c)
target_compile_options(heap_meter PRIVATE -fno-sanitize=all)
target_link_options(heap_meter PRIVATE -fno-sanitize=all)
