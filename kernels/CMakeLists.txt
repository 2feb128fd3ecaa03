include(CudaPrograms)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

roof_cuda_program(vector_add SOURCES common/program.c vector_add/main.c vector_add/kernel.cu)
# The loader looks here for an LD_PRELOAD without a slash: beside the program in the build tree, and
# in the library folder once installed.
set_target_properties(vector_add PROPERTIES BUILD_WITH_INSTALL_RPATH ON
                      INSTALL_RPATH "$ORIGIN;$ORIGIN/${ROOF_BIN_TO_LIB}")

option(ROOF_CUBLASLT "Run the tensor cores in roof peaks and roof selftest, if cuBLASLt is there" ON)
roof_find_cuda_library(cublaslt cublasLt)
find_path(ROOF_CUBLASLT_INCLUDE cublasLt.h HINTS "${ROOF_NVCC_INCLUDE}" NO_DEFAULT_PATH)
# The model's library may be sanitized, so its table of ceilings is compiled again here.
set(products common/program.c work/gpu.c ../roofline/model/ceilings.c ../roofline/model/products.c)
if(ROOF_CUBLASLT AND cublaslt AND ROOF_CUBLASLT_INCLUDE)
    list(APPEND products work/gemm.c work/cublaslt.c)
    get_filename_component(cublaslt_folder "${cublaslt}" DIRECTORY)
else()
    message(STATUS "No cuBLASLt: roof peaks and roof selftest will leave out the tensor cores")
    list(APPEND products work/gemm_absent.c)
endif()
set(work ${products} work/arithmetic.cu work/memory.cu)

roof_cuda_program(roof-known-work SOURCES known_work/main.c known_work/cases.c known_work/trial.c
                  work/branches.cu work/products.cu ${work})
roof_cuda_program(roof-peaks SOURCES peaks/main.c peaks/measure.c peaks/bandwidth.c peaks/fma.c
                  peaks/tensor.c ${work})
roof_cuda_program(roof-causes SOURCES causes/main.c causes/memory.cu causes/instructions.cu
                  causes/grids.cu causes/library.c ${products})
# They load cuBLASLt themselves, from the library path or from where it is now.
set_target_properties(roof-known-work roof-peaks roof-causes PROPERTIES
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${cublaslt_folder}")
