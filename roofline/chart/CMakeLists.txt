# The scripts become one, in this order.
set(scripts format.js model.js view.js labels.js plot.js strip.js details.js table.js modules.js
            controls.js main.js)
string(REPLACE ";" "," script_list "${scripts}")
list(TRANSFORM scripts PREPEND page/)
add_custom_command(OUTPUT page.c
    COMMAND "${CMAKE_COMMAND}" "-DSCRIPTS=${script_list}"
            "-DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/page.c"
            -P "${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/page"
    DEPENDS embed_page.cmake page/page.html page/page.css ${scripts}
    VERBATIM)

add_library(roof_chart STATIC
    chart.c
    grid.c
    html.c
    layout.c
    measure.c
    naming.c
    notes.c
    png.c
    points.c
    rates.c
    roofs.c
    strip.c
    style.c
    subjects.c
    svg.c
    svg_margin.c
    svg_pen.c
    svg_plot.c
    svg_strip.c
    terminal.c
    terminal_plot.c
    terminal_strip.c
    "${CMAKE_CURRENT_BINARY_DIR}/page.c")
target_link_libraries(roof_chart PUBLIC roof_analysis)
