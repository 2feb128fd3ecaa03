add_library(roof_read STATIC
    metric_columns.c
    ncu_format.c
    ncu_launch.c
    ncu_line.c
    ncu_long_form.c
    ncu_metrics.c
    notation.c
    other_formats.c
    own_format.c
    pool.c
    reader.c
    records.c
    report_line.c
    runs.c
    sums.c
    table.c
    total_row.c)
target_link_libraries(roof_read PUBLIC roof_support roof_formats)
