roof_cuda_program(roof-gpu-cases SOURCES
    "${PROJECT_SOURCE_DIR}/kernels/common/program.c" cases/main.c cases/job.c cases/kernels.cu
    cases/driver.c cases/work.c cases/look_alikes.c cases/replays.c cases/ways.c cases/hazards.c
    cases/ranges.c cases/graphs.c cases/engine.c cases/endings.c)
target_link_options(roof-gpu-cases PRIVATE "LINKER:--dynamic-list=${PROJECT_SOURCE_DIR}/tests/loading.exports")

roof_cuda_program(roof-gpu-callers SOURCES cases/callers.cu OPTIONS -g)
roof_cuda_program(roof-gpu-classics SOURCES cases/classics.cu)
roof_cuda_program(roof-gpu-layers SOURCES cases/layers.cu)

add_library(loading MODULE ../loading.c)
target_compile_options(loading PRIVATE -fno-sanitize=all)
target_link_options(loading PRIVATE -fno-sanitize=all)
add_dependencies(roof-gpu-cases loading)

if(ROOF_CUPTI_LIBRARY)
    add_library(refusing_cupti MODULE refusing_cupti.c)
    target_compile_options(refusing_cupti PRIVATE -fno-sanitize=all)
    target_link_options(refusing_cupti PRIVATE -fno-sanitize=all LINKER:--no-as-needed)
    target_link_libraries(refusing_cupti PRIVATE "${ROOF_CUPTI_LIBRARY}" ${CMAKE_DL_LIBS})
    set_target_properties(refusing_cupti PROPERTIES BUILD_RPATH "$ORIGIN")
endif()

add_library(twins_check MODULE twins/callbacks.c twins/inject.c twins/notes.c)
target_compile_definitions(twins_check PRIVATE ROOF_BUILT_WITH_CUPTI="${ROOF_CUPTI_LIBRARY}")
target_include_directories(twins_check SYSTEM PRIVATE "${PROJECT_SOURCE_DIR}/collector/compat")
target_link_libraries(twins_check PRIVATE roof_twins)
target_link_options(twins_check PRIVATE LINKER:-z,nodelete)

# Each runs alone: they share the GPU's counters, and another test's diagnosis would see their ncu.
foreach(test counts known_work safety refusal ranges graphs processes torch serving gpt2 jax_cupy
             twins software standby python origins causes)
    roof_script_test(test_gpu_${test})
    set_tests_properties(test_gpu_${test} PROPERTIES LABELS gpu RUN_SERIAL ON)
endforeach()

if(TARGET roof)
    roof_script_test(test_pandas_example)
endif()

add_library(metered MODULE metered.c)
target_compile_options(metered PRIVATE -fno-sanitize=all)
target_link_options(metered PRIVATE -fno-sanitize=all)
set_target_properties(metered PROPERTIES OUTPUT_NAME roof LIBRARY_OUTPUT_DIRECTORY metered)
if(TARGET roof)
    roof_script_test(test_benchmark_arithmetic)
    roof_script_test(test_benchmark_runs)
    # It too has a process named ncu.
    set_tests_properties(test_benchmark_runs PROPERTIES RUN_SERIAL ON)
endif()
