add_library(roof_model STATIC
    cache.c
    capture.c
    cause.c
    ceilings.c
    columns.c
    csv_writer.c
    hidden_child.c
    library.c
    metrics.c
    names.c
    numbers.c
    options.c
    peaks_store.c
    products.c
    row.c
    status.c
    text.c
    twin_check.c
    twin_verdict.c
    write_signals.c)
file(RELATIVE_PATH lib_to_bin "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_BINDIR}")
set_source_files_properties(twin_check.c PROPERTIES COMPILE_DEFINITIONS
                            "ROOF_LIB_TO_BIN=\"${lib_to_bin}\"")
find_package(Threads REQUIRED)
target_link_libraries(roof_model PUBLIC m Threads::Threads)
