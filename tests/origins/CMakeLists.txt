set(CMAKE_SKIP_BUILD_RPATH ON)
link_libraries(roof_cuda_headers sim_new_cuda sim_new_cublas ${CMAKE_DL_LIBS})

add_library(origins_plugin MODULE plugin.c)
target_compile_options(origins_plugin PRIVATE -g)
add_executable(origins_caller caller.c)
target_compile_options(origins_caller PRIVATE -g)
add_executable(origins_caller_without_lines caller.c)
target_compile_options(origins_caller_without_lines PRIVATE -g0)
add_dependencies(sim origins_plugin origins_caller origins_caller_without_lines)

foreach(test compiled python torch)
    roof_script_test(test_origins_${test})
endforeach()
