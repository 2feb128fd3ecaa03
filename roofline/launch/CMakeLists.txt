add_library(roof_launch STATIC
    capture.c
    child.c
    environment.c
    family.c
    flags.c
    inbox.c
    outputs.c
    progress.c
    silence.c
    watch.c)
target_link_libraries(roof_launch PUBLIC roof_read roof_diagnosis)
