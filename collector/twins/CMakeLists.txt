# The part that needs no CUDA header.
add_library(roof_twins_code STATIC
    ../code/elf.c
    buffer.c
    counts.c
    module/attributes.c
    module/module.c
    module/variables.c
    module/writing.c
    patch.c
    sass/access.c
    sass/assembler.c
    sass/operations.c
    sass/work.c
    stubs/census.c stubs/marks.c
    stubs/room.c
    stubs/stubs.c
    stubs/sums.c
    stubs/survey.c
    stubs/weave.c
    tensor_map.c)
target_link_libraries(roof_twins_code PUBLIC roof_model m)
# A row of a table leaves out the columns that don't apply to it.
target_compile_options(roof_twins_code PRIVATE -Wno-missing-field-initializers)

add_library(roof_twins STATIC
    loader/boards.c
    loader/cubins.c
    loader/driver.c
    loader/fit.c
    loader/pack.c
    loader/tally.c
    twins.c)
target_link_libraries(roof_twins PUBLIC roof_twins_code roof_collector_parts)
