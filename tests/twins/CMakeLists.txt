add_executable(twin-patch patch_tool.c fixtures.c)
target_link_libraries(twin-patch PRIVATE roof_twins_code)

if(NOT ROOF_HAVE_NVCC)
    return()
endif()

# kernels.cu is compiled once for each generation of machine code that this nvcc can make.
execute_process(COMMAND "${ROOF_NVCC}" --list-gpu-arch OUTPUT_VARIABLE supported)
set(host_compiler "")
if(DEFINED ENV{CUDAHOSTCXX})
    set(host_compiler -ccbin "$ENV{CUDAHOSTCXX}")
endif()
set(cubins "")
foreach(arch 70 75 80 89 90a 100a 120a)
    string(REPLACE "a" "" capability ${arch})
    if(supported MATCHES "compute_${capability}\n")
        add_custom_command(OUTPUT kernels-${arch}.cubin DEPENDS kernels.cu VERBATIM
            COMMAND "${ROOF_NVCC}" ${host_compiler} -cubin -Wno-deprecated-gpu-targets
                    -gencode=arch=compute_${arch},code=sm_${arch}
                    -o kernels-${arch}.cubin "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu")
        list(APPEND cubins kernels-${arch}.cubin)
    endif()
endforeach()
add_custom_target(twin_kernels ALL DEPENDS ${cubins})
