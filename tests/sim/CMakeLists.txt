# The simulated libraries go into two folders, which tests choose by LD_LIBRARY_PATH:
# new/ has driver 580 and CUPTI 13, old/ has driver 535 and a CUPTI without the Range Profiler.
set(CMAKE_SKIP_BUILD_RPATH ON)
add_compile_definitions(CUDA_ENABLE_DEPRECATED)
link_libraries(roof_cuda_headers m pthread ${CMAKE_DL_LIBS})
include_directories(SYSTEM "${PROJECT_SOURCE_DIR}/collector/compat")

add_library(sim_model STATIC model/chips.c model/knobs.c model/metrics.c)

set(CMAKE_C_VISIBILITY_PRESET default)
add_library(sim_driver OBJECT
    driver/calls.c driver/clock.c driver/contexts.c driver/cubin.c driver/devices.c
    driver/executables.c driver/execution.c driver/graphs.c driver/launches.c driver/memory.c
    driver/modules.c driver/queue.c driver/streams.c driver/twins.c)
add_library(sim_cupti OBJECT cupti/activity.c cupti/callbacks.c cupti/profiler.c cupti/session.c)
target_include_directories(sim_cupti SYSTEM PRIVATE "${PROJECT_BINARY_DIR}/tests")
add_library(sim_nvperf OBJECT nvperf.c)

# sim_library(FOLDER NAME SUFFIX SOURCE...) makes the target sim_FOLDER_NAME.
function(sim_library folder name suffix)
    add_library(sim_${folder}_${name} SHARED ${ARGN})
    target_link_libraries(sim_${folder}_${name} sim_model)
    set_target_properties(sim_${folder}_${name} PROPERTIES OUTPUT_NAME ${name} SUFFIX ${suffix}
                          LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${folder}")
    add_dependencies(sim sim_${folder}_${name})
endfunction()

add_custom_target(sim)
sim_library(new cuda .so.1 $<TARGET_OBJECTS:sim_driver> driver/driver_580.c)
sim_library(old cuda .so.1 $<TARGET_OBJECTS:sim_driver> driver/driver_535.c)
sim_library(new cupti .so.13 $<TARGET_OBJECTS:sim_cupti> cupti/range.c cupti/range_host.c)
sim_library(old cupti .so.12 $<TARGET_OBJECTS:sim_cupti>)
sim_library(new loading .so ../loading.c)
sim_library(new other_profiler .so other_profiler.c)
target_link_libraries(sim_new_other_profiler sim_new_cupti)
foreach(folder new old)
    target_link_libraries(sim_${folder}_cupti sim_${folder}_cuda)
    sim_library(${folder} nvperf_host .so $<TARGET_OBJECTS:sim_nvperf>)
    sim_library(${folder} nvidia-ml .so.1 nvml.c)
    sim_library(${folder} checkpoint .so checkpoint.c)
    sim_library(${folder} cublas .so.13 library.c)
    target_link_libraries(sim_${folder}_checkpoint sim_${folder}_cuda)
    target_link_libraries(sim_${folder}_cublas sim_${folder}_cuda)
endforeach()

add_executable(sim_program program/gpu.c program/graphs.c program/launches.c program/main.c
               program/process.c program/ranges.c program/script.c)
target_link_libraries(sim_program sim_new_cuda sim_new_cublas)
target_link_options(sim_program PRIVATE "LINKER:--dynamic-list=${PROJECT_SOURCE_DIR}/tests/loading.exports")
add_dependencies(sim sim_program roof_collector)

# roof.h from each kind of executable. The C compiler takes C++ too, if that part is installed.
include(CheckCSourceCompiles)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_REQUIRED_FLAGS "-x c++")
check_c_source_compiles("struct a { a() {} }; int main() { return 0; }" ROOF_CC_TAKES_CXX)
foreach(kind pie no_pie)
    add_executable(sim_regions_${kind} regions.c)
    target_include_directories(sim_regions_${kind} PRIVATE "${PROJECT_SOURCE_DIR}/include")
    target_link_libraries(sim_regions_${kind} sim_new_cuda)
    add_dependencies(sim sim_regions_${kind})
endforeach()
set_target_properties(sim_regions_no_pie PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(sim_regions_no_pie PRIVATE -fno-pie)
target_link_options(sim_regions_no_pie PRIVATE -no-pie)
if(ROOF_CC_TAKES_CXX)
    separate_arguments(flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
    add_custom_command(OUTPUT regions_cxx.o VERBATIM
        DEPENDS regions.c "${PROJECT_SOURCE_DIR}/include/roof/roof.h"
        COMMAND "${CMAKE_C_COMPILER}" ${flags} -x c++ -std=c++11 -fno-exceptions -fPIE -Wall -Wextra
                -pedantic -Werror -I "${PROJECT_SOURCE_DIR}/include" -isystem "${ROOF_CUDA_INCLUDE}"
                -c "${CMAKE_CURRENT_SOURCE_DIR}/regions.c" -o regions_cxx.o)
    add_executable(sim_regions_cxx regions_cxx.o)
    set_target_properties(sim_regions_cxx PROPERTIES LINKER_LANGUAGE C)
    target_link_libraries(sim_regions_cxx sim_new_cuda)
    add_dependencies(sim sim_regions_cxx)
endif()

roof_collector_library(sim_collector "${CMAKE_CURRENT_BINARY_DIR}/twins" twins.c)
target_link_libraries(sim_collector PRIVATE sim_model)
add_dependencies(sim sim_collector)

# It has the collector linked in.
add_executable(sim_reopen reopen.c)
target_link_libraries(sim_reopen roof_collector_parts sim_new_cuda)
add_dependencies(sim sim_reopen)

add_library(record_trace MODULE ../traces/record.c)
target_link_libraries(record_trace roof_collector_parts)
add_dependencies(sim record_trace)

foreach(test causes counts costs endings graphs graph_safety graph_timing load options output processes ranges
             refusal safety shapes steps threads traces twins varying)
    roof_script_test(test_sim_${test})
endforeach()
roof_script_test(test_sim_hosts)
set_tests_properties(test_sim_threads PROPERTIES LABELS threads)
if(TARGET roof)
    roof_script_test(test_sim_command)
    roof_script_test(test_sim_standby)
    add_dependencies(sim roof)
endif()
