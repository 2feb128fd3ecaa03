# test_cubin runs once for each generation of machine code that this nvcc can make.
execute_process(COMMAND "${ROOF_NVCC}" --list-gpu-arch OUTPUT_VARIABLE supported)
execute_process(COMMAND "${ROOF_NVCC}" --version OUTPUT_VARIABLE version)
string(REGEX MATCH "release ([0-9]+)\\.([0-9]+)" version "${version}")
math(EXPR release "${CMAKE_MATCH_1} * 100 + ${CMAKE_MATCH_2}")

set(host_compiler "")
if(DEFINED ENV{CUDAHOSTCXX})
    set(host_compiler -ccbin "$ENV{CUDAHOSTCXX}")
endif()

add_executable(test_cubin test_cubin.c)
target_include_directories(test_cubin SYSTEM PRIVATE "${CMOCKA_INCLUDE}")
target_compile_definitions(test_cubin PRIVATE NVCC_RELEASE=${release})
target_compile_options(test_cubin PRIVATE -Wno-deprecated-declarations)
target_link_libraries(test_cubin PRIVATE roof_collector_parts "${CMOCKA_LIBRARY}")

foreach(arch 75 80 89 90a 100a 120a)
    string(REPLACE "a" "" capability ${arch})
    if(NOT supported MATCHES "compute_${capability}\n")
        continue()
    endif()
    set(cubin "${CMAKE_CURRENT_BINARY_DIR}/traits-${arch}.cubin")
    add_custom_command(OUTPUT "${cubin}" DEPENDS traits.cu VERBATIM
        COMMAND "${ROOF_NVCC}" ${host_compiler} -cubin -Wno-deprecated-gpu-targets
                -gencode=arch=compute_${arch},code=sm_${arch}
                -o "${cubin}" "${CMAKE_CURRENT_SOURCE_DIR}/traits.cu")
    target_sources(test_cubin PRIVATE "${cubin}")
    add_test(NAME test_cubin_${arch} COMMAND test_cubin "${cubin}" ${arch})
endforeach()

get_filename_component(nvcc_folder "${ROOF_NVCC}" DIRECTORY)
find_program(ROOF_NVDISASM nvdisasm HINTS "${nvcc_folder}")
add_executable(print_traits print_traits.c)
target_link_libraries(print_traits PRIVATE roof_collector_parts)
roof_script_test(test_nvdisasm)
set_property(TEST test_nvdisasm APPEND PROPERTY ENVIRONMENT
    "ROOF_NVDISASM=${ROOF_NVDISASM}" "PRINT_TRAITS=$<TARGET_FILE:print_traits>")
