roof_unit_test(test_twin_counts roof_twins_code)
if(NOT ROOF_HAVE_NVCC)
    return()
endif()

execute_process(COMMAND "${ROOF_NVCC}" --list-gpu-arch OUTPUT_VARIABLE supported)
set(host_compiler "")
if(DEFINED ENV{CUDAHOSTCXX})
    set(host_compiler -ccbin "$ENV{CUDAHOSTCXX}")
endif()

# Adds NAME.cubin to the list `cubins`.
function(roof_twin_cubin name source arch)
    add_custom_command(OUTPUT ${name}.cubin DEPENDS ${source} VERBATIM
        COMMAND "${ROOF_NVCC}" ${host_compiler} -cubin -Wno-deprecated-gpu-targets ${ARGN}
                -gencode=arch=compute_${arch},code=sm_${arch}
                -o ${name}.cubin "${CMAKE_CURRENT_SOURCE_DIR}/${source}")
    set(cubins ${cubins} ${name}.cubin PARENT_SCOPE)
endfunction()

get_filename_component(nvcc_folder "${ROOF_NVCC}" DIRECTORY)
find_program(ROOF_NVDISASM nvdisasm HINTS "${nvcc_folder}")
find_program(ROOF_CUOBJDUMP cuobjdump HINTS "${nvcc_folder}")

set(cubins "")
roof_twin_cubin(kernels-90a kernels.cu 90a)
if(ROOF_NVDISASM)
    # One for each generation of machine code that this nvcc can make.
    foreach(arch 70 75 80 89 90a 100a 120a)
        string(REPLACE "a" "" capability ${arch})
        if(supported MATCHES "compute_${capability}\n")
            roof_twin_cubin(rare-${arch} rare.cu ${arch})
            if(NOT arch STREQUAL 90a)
                roof_twin_cubin(kernels-${arch} kernels.cu ${arch})
            endif()
        endif()
    endforeach()
    roof_twin_cubin(linked linked.cu 90 -rdc=true -dlink)
else()
    message(STATUS "The twins' machine code is not checked: there is no nvdisasm")
endif()
add_custom_target(twin_kernels ALL DEPENDS ${cubins})

add_executable(twin-patch patch_tool.c fixtures.c)
target_link_libraries(twin-patch PRIVATE roof_twins_code)

roof_find_cuda_library(cublas cublas)
get_filename_component(libraries "${cublas}" DIRECTORY)
foreach(test code libraries)
    roof_script_test(test_twin_${test})
    set_property(TEST test_twin_${test} APPEND PROPERTY ENVIRONMENT
        "ROOF_NVDISASM=$<$<BOOL:${ROOF_NVDISASM}>:${ROOF_NVDISASM}>"
        "ROOF_CUOBJDUMP=$<$<BOOL:${ROOF_CUOBJDUMP}>:${ROOF_CUOBJDUMP}>"
        "ROOF_CUDA_LIBRARIES=${libraries}")
endforeach()

roof_unit_test(test_twin_patch roof_twins)
roof_unit_test(test_twin_loader roof_twins)
if(TARGET test_twin_patch)
    target_sources(test_twin_patch PRIVATE fuzz.c)
    target_sources(test_twin_loader PRIVATE pretend_driver.c)
    foreach(test test_twin_patch test_twin_loader)
        target_sources(${test} PRIVATE fixtures.c)
        target_compile_definitions(${test} PRIVATE CUBIN="${CMAKE_CURRENT_BINARY_DIR}/kernels-90a.cubin")
        add_dependencies(${test} twin_kernels)
    endforeach()
endif()
