/* Every case of roof-gpu-cases. A case's name on the command line is its function's, less "case_".
 */
#ifndef ROOF_TESTS_GPU_CASES_H
#define ROOF_TESTS_GPU_CASES_H

// clang-format off
#define CASES(X) \
    /* work.c */ \
    X(plain) X(sizes) X(twenty) X(full_memory) X(data_dependent) X(threads) \
    /* look_alikes.c */ \
    X(warmed_up) X(clusters) X(same_name) \
    /* replays.c */ \
    X(memory_kinds) X(long_thread) \
    /* ways.c */ \
    X(runtime_ways) X(driver_ways) X(second_context) X(legacy_way) \
    /* hazards.c */ \
    X(wait_for_launch) X(wait_for_host) X(host_memory) X(hidden_host_memory) X(managed) X(printf) \
    /* ranges.c */ \
    X(nvtx) X(numbered_ranges) X(filtered) X(phases) \
    /* graphs.c */ \
    X(captured) X(built_graph) X(branches) X(long_run) X(mixed_nodes) X(while_node) \
    /* engine.c */ \
    X(many_graphs) X(changing_streams) X(server) \
    /* endings.c */ \
    X(pause) X(serve) X(quick_exit) X(abort) X(interrupt) X(fault) X(reset) X(full_disk) X(fork) \
    X(exec)
// clang-format on

#define DECLARE_CASE(name) void case_##name(int repeats);
CASES(DECLARE_CASE)

#endif
