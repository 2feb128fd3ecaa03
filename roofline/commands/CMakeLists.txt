add_executable(roof
    capture.c
    companion.c
    diff.c
    doctor.c
    main.c
    overview.c
    peaks.c
    plot.c
    probe.c
    report.c
    run.c
    selftest.c
    usage.c)
target_link_libraries(roof PRIVATE roof_bench roof_chart roof_launch roof_probe roof_report)
set_target_properties(roof PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set_source_files_properties(companion.c PROPERTIES COMPILE_DEFINITIONS
    "ROOF_BIN_TO_LIB=\"${ROOF_BIN_TO_LIB}\";ROOF_BIN_TO_LIBEXEC=\"${ROOF_BIN_TO_LIBEXEC}\"")
