# Neither can hold a sanitizer's runtime: one is preloaded into any program, the other is static.
string(REGEX REPLACE "-fsanitize=[^ ]*" "" CMAKE_C_FLAGS "${CMAKE_C_FLAGS}")
add_library(announcer MODULE announcer.c "${PROJECT_SOURCE_DIR}/roofline/model/status.c"
            "${PROJECT_SOURCE_DIR}/roofline/model/write_signals.c")
target_link_libraries(announcer PRIVATE pthread)

include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_LINK_OPTIONS -static)
check_c_source_compiles("int main(void) { return 0; }" ROOF_CAN_LINK_STATIC)
if(ROOF_CAN_LINK_STATIC)
    add_executable(static_program static_program.c)
    target_link_options(static_program PRIVATE -static)
endif()

roof_script_test(test_run)
