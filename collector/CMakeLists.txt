# Everything but the entry points is a static library, so that tests can call its parts.
add_library(roof_collector_parts STATIC
    base/claim.c
    base/clock.c
    base/job.c
    base/libraries.c
    base/log.c
    base/map.c
    base/settings.c
    base/thread.c
    code/cubin.c
    code/demangle.c
    code/traits.c
    counters/matching.c
    counters/metrics.c
    counters/needs.c
    counters/plan.c
    counters/range_backend.c
    counters/scheduler.c
    counters/session_backend.c
    counters/session_host.c
    counters/tally.c
    counting/counted_launch.c
    counting/counting.c
    counting/planner.c
    counting/refusal.c
    counting/window.c
    gpu/addresses.c
    gpu/clocks.c
    gpu/device.c
    gpu/launch.c
    groups/durations.c
    groups/grouping.c
    groups/ranges.c
    launches/activity.c
    launches/counted_graph.c
    launches/eager.c
    launches/functions.c
    launches/graph_calls.c
    launches/graph_order.c
    launches/graphs.c
    launches/losses.c
    launches/sampling.c
    launches/stretch.c
    launches/timing.c
    output/declared.c
    output/estimate.c
    output/file.c
    output/flags.c
    output/path.c
    output/rows.c
    output/summary.c
    process/callbacks.c
    process/environment.c
    process/lifecycle.c
    process/monitor.c
    process/no_driver.c
    process/side_calls.c
    process/work_calls.c
    safety/autotuning.c
    safety/calls.c
    safety/reach.c
    safety/waiting.c
    safety/watchdog.c)
target_include_directories(roof_collector_parts SYSTEM PRIVATE compat)
if(ROOF_CUPTI_LIBRARY)
    set(built_with "${ROOF_CUPTI_LIBRARY}")
endif()
target_compile_definitions(roof_collector_parts PRIVATE ROOF_BUILT_WITH_CUPTI="${built_with}")
target_link_libraries(roof_collector_parts PUBLIC roof_cuda_headers roof_diagnosis roof_model)

# libiberty's demangler has no limit on a name's length. Debian builds it to go into libraries.
find_library(IBERTY_LIBRARY libiberty.a)
find_path(IBERTY_INCLUDE libiberty/demangle.h)
if(IBERTY_LIBRARY AND IBERTY_INCLUDE)
    target_compile_definitions(roof_collector_parts PRIVATE ROOF_HAVE_LIBIBERTY)
    target_include_directories(roof_collector_parts SYSTEM PRIVATE "${IBERTY_INCLUDE}")
    target_link_libraries(roof_collector_parts PRIVATE "${IBERTY_LIBRARY}")
endif()

add_library(roof_collector SHARED process/entry.c process/nvtx.c process/other_profiler.c)
target_link_libraries(roof_collector PRIVATE roof_collector_parts)
# CUPTI and NVTX keep pointers into the library, so it must never be unloaded.
target_link_options(roof_collector PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libroof.map" "LINKER:-z,nodelete")
set_target_properties(roof_collector PROPERTIES
    OUTPUT_NAME roof
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
    LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/libroof.map")
