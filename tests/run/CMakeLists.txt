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

# Python loads this one, so it too has the model's sources in place of its library.
set(asker_sources cache.c hidden_child.c text.c twin_check.c twin_verdict.c)
list(TRANSFORM asker_sources PREPEND "${PROJECT_SOURCE_DIR}/roofline/model/")
add_library(twin_asker MODULE twin_asker.c ${asker_sources})
target_compile_definitions(twin_asker PRIVATE ROOF_LIB_TO_BIN="../bin")
target_link_libraries(twin_asker PRIVATE pthread)
roof_script_test(test_twin_check)
