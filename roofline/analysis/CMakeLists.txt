add_library(roof_analysis STATIC
    advice.c
    caveats.c
    change.c
    cures.c
    filter.c
    group.c
    guidance.c
    layers.c
    lead.c
    merge.c
    ncu_command.c
    origin.c
    pair.c
    processes.c
    ranked.c
    steady.c
    totals.c
    variant.c)
target_link_libraries(roof_analysis PUBLIC roof_read)
