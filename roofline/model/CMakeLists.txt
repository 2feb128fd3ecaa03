add_library(roof_model STATIC
    ceilings.c
    columns.c
    csv_writer.c
    metrics.c
    names.c
    numbers.c
    options.c
    peaks_store.c
    products.c
    row.c
    status.c
    text.c
    write_signals.c)
find_package(Threads REQUIRED)
target_link_libraries(roof_model PUBLIC m Threads::Threads)
