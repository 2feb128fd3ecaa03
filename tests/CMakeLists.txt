find_library(CMOCKA_LIBRARY cmocka)
find_path(CMOCKA_INCLUDE cmocka.h)
find_package(Python3 3.8 COMPONENTS Interpreter)
if(NOT (CMOCKA_LIBRARY AND CMOCKA_INCLUDE))
    message(STATUS "The unit tests are not built: they need cmocka (libcmocka-dev)")
endif()

# roof_unit_test(NAME LIBRARY...) builds NAME.c with cmocka.
function(roof_unit_test name)
    if(CMOCKA_LIBRARY AND CMOCKA_INCLUDE)
        add_executable(${name} ${name}.c)
        target_include_directories(${name} SYSTEM PRIVATE "${CMOCKA_INCLUDE}")
        target_link_libraries(${name} PRIVATE ${ARGN} "${CMOCKA_LIBRARY}")
        # cmocka 2 renames assertions, and 1.1 lacks the new names.
        target_compile_options(${name} PRIVATE -Wno-deprecated-declarations)
        add_test(NAME ${name} COMMAND ${name})
    endif()
endfunction()

string(JOIN : python_path "${CMAKE_CURRENT_SOURCE_DIR}" $ENV{PYTHONPATH})

# roof_script_test(NAME) runs NAME.py, a unittest file that ends with harness.main().
function(roof_script_test name)
    if(NOT Python3_FOUND)
        add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "Skipped: no Python 3.8")
        set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
        return()
    endif()
    add_test(NAME ${name} COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/${name}.py")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 ENVIRONMENT
        "ROOF_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${python_path}")
endfunction()

# The names of the driver's calls by their ids, as the body of a C array.
if(ROOF_HAVE_CUPTI)
    file(STRINGS "${ROOF_CUPTI_INCLUDE}/cupti_driver_cbid.h" names REGEX "CBID_cu")
    string(REGEX REPLACE "CUPTI_DRIVER_TRACE_CBID_([A-Za-z0-9_]+) *= *([0-9]+)[^;]*;?" "[\\2] = \"\\1\",\n"
           names "${names}")
    file(GENERATE OUTPUT driver_call_names.h CONTENT "${names}")
endif()

add_subdirectory(unit)
add_subdirectory(install)
if(TARGET roof)
    add_subdirectory(doctor)
    add_subdirectory(report)
    add_subdirectory(chart)
    add_subdirectory(run)
endif()
if(ROOF_HAVE_CUPTI)
    add_subdirectory(sim)
endif()
if(ROOF_HAVE_NVCC)
    add_subdirectory(kernels)
    add_subdirectory(gpu)
endif()
if(TARGET roof)
    add_subdirectory(compatibility)
endif()
