add_library(roof_diagnosis STATIC
    causes.c
    check_driver.c
    check_permission.c
    check_profiler.c
    check_program.c
    cupti_search.c
    cupti_support.c
    diagnose.c
    files.c
    host_fix.c
    machine.c
    markers.c
    module_option.c
    program.c
    refusal.c)
target_link_libraries(roof_diagnosis PUBLIC roof_model ${CMAKE_DL_LIBS})
