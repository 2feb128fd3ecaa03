# The package's sources beside this build's command, as `pip install --target` lays them out.
set(site "${CMAKE_CURRENT_BINARY_DIR}/site")
file(MAKE_DIRECTORY "${site}/bin")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/python/roof" "${site}/roof" SYMBOLIC)
file(CREATE_LINK "${PROJECT_BINARY_DIR}/roof" "${site}/bin/roof" SYMBOLIC)
string(JOIN : python_path "${site}" "${PROJECT_SOURCE_DIR}/tests/sim" "${python_path}")

if(Python3_VERSION VERSION_GREATER_EQUAL 3.9)
    roof_script_test(test_python_results)
    roof_script_test(test_python_notebook)
    if(ROOF_HAVE_CUPTI)
        roof_script_test(test_python_regions)
    endif()
endif()
