add_library(roof_analysis STATIC
    advice.c
    caveats.c
    change.c
    filter.c
    group.c
    merge.c
    pair.c
    processes.c
    ranked.c
    totals.c)
target_link_libraries(roof_analysis PUBLIC roof_read)
