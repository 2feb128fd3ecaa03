# Everything but the entry points is a static library, so that tests can call its parts.
add_library(roof_collector_parts STATIC
    attach/environment.c
    attach/graph_calls.c
    attach/idle.c
    attach/launch_calls.c
    attach/lifecycle.c
    attach/module_calls.c
    attach/monitor.c
    attach/no_driver.c
    attach/side_calls.c
    attach/standby.c
    attach/subscription.c
    base/claim.c
    base/clock.c
    base/host_memory.c
    base/job.c
    base/libraries.c
    base/loaded_file.c
    base/log.c
    base/map.c
    base/settings.c
    base/thread.c
    code/cubin.c
    code/demangle.c
    code/traits.c
    launches/activity.c
    launches/decide.c
    launches/eager.c
    launches/executables.c
    launches/gpus.c
    launches/graph_launch.c
    launches/losses.c
    launches/measure.c
    launches/node_by_node.c
    launches/period.c
    launches/sampling.c
    launches/stand_in.c
    launches/timing.c
    launches/unseen.c
    launches/upkeep.c
    launches/watchdog.c
    origins/call_names.c
    origins/call_stack.c
    origins/learning.c
    origins/origin.c
    origins/origins.c
    origins/python_frames.c
    origins/python_place.c
    origins/tallies.c
    origins/torch_modules.c
    origins/torch_operators.c
    origins/torch_records.c
    origins/track.c
    origins/xla.c
    output/block_rows.c
    output/declared.c
    output/evidence.c
    output/file.c
    output/flags.c
    output/path.c
    output/rows.c
    output/snapshot.c
    output/split.c
    output/steady.c
    output/summary.c
    policy/demand.c
    policy/inquiry.c
    policy/policy.c
    profile/durations.c
    profile/estimate.c
    profile/grouping.c
    profile/loops.c
    profile/profile.c
    profile/samples.c
    profile/steps.c
    program/addresses.c
    program/autotuning.c
    program/caller.c
    program/captured_ranges.c
    program/captures.c
    program/clocks.c
    program/device.c
    program/graph.c
    program/kernel.c
    program/launch.c
    program/modules.c
    program/occupancy.c
    program/ranges.c
    program/reach.c
    program/rebuild.c
    program/waiting.c
    sources/checkpoint.c
    sources/counters.c
    sources/in_place.c
    sources/plan.c
    sources/planner.c
    sources/range_backend.c
    sources/readings.c
    sources/refusal.c
    sources/replay.c
    sources/session_backend.c
    sources/session_host.c
    sources/twin.c
    sources/twin_cache.c
    sources/twin_use.c
    sources/window.c)
target_include_directories(roof_collector_parts SYSTEM PRIVATE compat)
if(ROOF_CUPTI_LIBRARY)
    set(built_with "${ROOF_CUPTI_LIBRARY}")
endif()
target_compile_definitions(roof_collector_parts PRIVATE ROOF_BUILT_WITH_CUPTI="${built_with}")
target_link_libraries(roof_collector_parts PUBLIC roof_cuda_headers roof_diagnosis roof_model
                      roof_twins)

# libiberty's demangler has no limit on a name's length. Debian builds it to go into libraries.
find_library(IBERTY_LIBRARY libiberty.a)
find_path(IBERTY_INCLUDE libiberty/demangle.h)
if(IBERTY_LIBRARY AND IBERTY_INCLUDE)
    target_compile_definitions(roof_collector_parts PRIVATE ROOF_HAVE_LIBIBERTY)
    target_include_directories(roof_collector_parts SYSTEM PRIVATE "${IBERTY_INCLUDE}")
    target_link_libraries(roof_collector_parts PRIVATE "${IBERTY_LIBRARY}")
endif()

# libbacktrace names the functions and lines of C and C++ programs. Debian's GCC comes with it, in
# a folder whose other headers must not hide the compiler's own.
execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-libgcc-file-name OUTPUT_VARIABLE libgcc)
get_filename_component(gcc_folder "${libgcc}" DIRECTORY)
find_library(BACKTRACE_LIBRARY libbacktrace.a HINTS "${gcc_folder}")
find_path(BACKTRACE_INCLUDE backtrace.h HINTS "${gcc_folder}/include")
if(BACKTRACE_LIBRARY AND BACKTRACE_INCLUDE)
    target_compile_definitions(roof_collector_parts PRIVATE ROOF_HAVE_LIBBACKTRACE)
    configure_file("${BACKTRACE_INCLUDE}/backtrace.h" backtrace/backtrace.h COPYONLY)
    target_include_directories(roof_collector_parts SYSTEM PRIVATE
                               "${CMAKE_CURRENT_BINARY_DIR}/backtrace")
    target_link_libraries(roof_collector_parts PRIVATE "${BACKTRACE_LIBRARY}")
    target_link_options(roof_collector_parts INTERFACE "LINKER:--wrap=dl_iterate_phdr"
                        "LINKER:--undefined=__wrap_dl_iterate_phdr")
endif()

add_library(roof_collector_entry OBJECT attach/block.c attach/entry.c attach/exits.c
            attach/libc_environment.c attach/nvtx.c attach/nvtx_extension.c attach/other_profiler.c)
target_link_libraries(roof_collector_entry PUBLIC roof_collector_parts)

# roof_collector_library(TARGET FOLDER SOURCE...) makes a libroof.so. CUPTI and NVTX keep pointers
# into it, so it must never be unloaded.
function(roof_collector_library target folder)
    set(exports "${PROJECT_SOURCE_DIR}/collector/libroof.map")
    add_library(${target} SHARED ${ARGN})
    target_link_libraries(${target} PRIVATE roof_collector_entry)
    target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}" "LINKER:-z,nodelete")
    set_target_properties(${target} PROPERTIES OUTPUT_NAME roof LIBRARY_OUTPUT_DIRECTORY "${folder}"
                          LINK_DEPENDS "${exports}")
endfunction()

roof_collector_library(roof_collector "${PROJECT_BINARY_DIR}")

add_subdirectory(twins)
