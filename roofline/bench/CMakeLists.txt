add_library(roof_bench STATIC
    checks.c
    helper.c
    known_work.c
    peaks.c
    peaks_file.c
    peaks_table.c
    shared_check.c)
target_link_libraries(roof_bench PUBLIC roof_read)
