add_library(roof_report STATIC
    details.c
    difference.c
    document.c
    print_csv.c
    print_json.c
    print_markdown.c
    print_table.c
    ranking.c
    report_notes.c
    report_sheets.c
    request.c
    text_screen.c)
target_link_libraries(roof_report PUBLIC roof_analysis PRIVATE roof_chart)
