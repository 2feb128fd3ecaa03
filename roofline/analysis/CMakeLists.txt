add_library(roof_analysis STATIC
    advice.c
    caveats.c
    change.c
    filter.c
    group.c
    guidance.c
    library.c
    merge.c
    ncu_command.c
    pair.c
    processes.c
    ranked.c
    totals.c
    variant.c)
target_link_libraries(roof_analysis PUBLIC roof_read)
